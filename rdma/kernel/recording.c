// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/recording.h"

#include <errno.h>
#include <search.h>

#include "base/clock.h"

#define ERRNO_MAX 4095

static const char *key_of(const struct answer *answer)
{
	return (const char *)(answer + 1);
}

static size_t size_of(const struct answer *answer)
{
	return sizeof(*answer) + roundup((size_t)answer->key_size, 8) +
	       roundup((size_t)answer->length, 8);
}

static int compare_answers(const void *a, const void *b)
{
	const struct answer *left = a, *right = b;
	int order = strcmp(key_of(left), key_of(right));

	order = order ?: COMPARE(left->reading, right->reading);
	return order ?: COMPARE(left->is_repeat, right->is_repeat);
}

static struct answer *new_answer(const struct recording *recording, const char *key, size_t length)
{
	const struct answer head = { .key_size = strlen(key) + 1,
				     .length = length,
				     .reading = recording->reading,
				     .is_repeat = recording->is_repeat };
	struct answer *answer = xcalloc(1, size_of(&head));

	*answer = head;
	memcpy(answer + 1, key, head.key_size);
	return answer;
}

const struct answer *recording_find(struct recording *recording, const char *key)
{
	AUTO_FREE struct answer *sought = new_answer(recording, key, 0);
	struct answer *const *found = tfind(sought, &recording->answers, compare_answers);

	if (!found)
		return NULL;
	recording->now = (*found)->time;
	return *found;
}

void recording_add(struct recording *recording, const char *key, int result,
		   const struct buffer *data)
{
	struct answer *answer = new_answer(recording, key, data->length), **kept;

	answer->time = recording->now = clock_now();
	answer->result = result;
	memcpy((char *)answer_data(answer), data->data ?: "", data->length);
	kept = must_allocate(tsearch(answer, &recording->answers, compare_answers));
	if (*kept != answer)
		free(answer);
}

int recording_ask(struct recording *recording, const char *key, struct buffer *data,
		  int (*source)(const void *question, struct buffer *data), const void *question)
{
	const struct answer *answer = recording_find(recording, key);
	int result;

	if (answer) {
		buffer_add(data, answer_data(answer), answer->length);
		return answer->result;
	}
	if (recording->is_replayed)
		return -ENOENT;
	result = source(question, data);
	recording_add(recording, key, result, data);
	return result;
}

bool recording_advance(struct recording *recording)
{
	bool was_first = recording->reading == RECORDING_FIRST;

	recording->reading = RECORDING_LAST;
	return was_first;
}

/* FNV-1a. gzip has a sum of its own, but libarchive does not check it. */
static uint64_t checksum(const char *data, size_t length)
{
	uint64_t sum = 0xcbf29ce484222325;

	for (size_t i = 0; i < length; i++)
		sum = (sum ^ (uint8_t)data[i]) * 0x100000001b3;
	return sum;
}

static void save_answer(const void *node, VISIT when, void *out)
{
	const struct answer *answer = *(const struct answer *const *)node;

	if (when == postorder || when == leaf)
		buffer_add(out, answer, size_of(answer));
}

void recording_seal(struct buffer *answers)
{
	uint64_t sum = checksum(answers->data, answers->length);

	buffer_add(answers, &sum, sizeof(sum));
}

void recording_save(const struct recording *recording, struct buffer *out)
{
	twalk_r(recording->answers, save_answer, out);
	recording_seal(out);
}

static bool is_sound(const struct answer *answer, size_t room)
{
	return room >= sizeof(*answer) && answer->key_size && answer->key_size <= room &&
	       answer->length <= room && size_of(answer) <= room &&
	       !key_of(answer)[answer->key_size - 1] && answer->result <= 0 &&
	       answer->result >= -ERRNO_MAX;
}

int recording_load(struct recording *recording, struct buffer *bytes)
{
	size_t length = bytes->length - sizeof(uint64_t);
	const char *data = bytes->data;

	*recording = (struct recording){ true, RECORDING_LAST, .loaded = *bytes };
	*bytes = (struct buffer){};
	if (length > RECORDING_SIZE_MAX || length % 8 ||
	    *(const uint64_t *)(data + length) != checksum(data, length))
		return -EBADMSG;
	for (size_t offset = 0; offset < length;) {
		const struct answer *answer = (const struct answer *)(data + offset);

		if (!is_sound(answer, length - offset))
			return -EBADMSG;
		must_allocate(tsearch(answer, &recording->answers, compare_answers));
		offset += size_of(answer);
	}
	return 0;
}

static void keep(void *)
{
}

void recording_free(struct recording *recording)
{
	tdestroy(recording->answers, recording->loaded.data ? keep : free);
	buffer_free(&recording->loaded);
}
