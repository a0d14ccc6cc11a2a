/* SPDX-License-Identifier: GPL-2.0-only */
/* What a host answered, question by question. docs/recordings.md has the format. */
#ifndef RDMA_KERNEL_RECORDING_H
#define RDMA_KERNEL_RECORDING_H

#include "base/buffer.h"

#define RECORDING_SIZE_MAX ((size_t)512 << 20)

/* Rates come from the two; everything else from the last. */
enum {
	RECORDING_FIRST,
	RECORDING_LAST
};

/* As stored. The key with a NUL follows it, and then the data, each padded to 8 bytes. */
struct answer {
	uint64_t time;
	uint32_t key_size, length;
	int32_t result;
	uint8_t reading, is_repeat, padding[2];
};

/* All zeroes is an empty one, to be made. */
struct recording {
	bool is_replayed;
	uint8_t reading, is_repeat;
	uint64_t now; /* the time of the last answer */
	void *answers;
	struct buffer loaded; /* what those of a replayed one point into */
};

static inline const char *answer_data(const struct answer *answer)
{
	return (const char *)(answer + 1) + roundup((size_t)answer->key_size, 8);
}

/* Within a reading the first answer stands, unless a question is repeated on purpose. */
static inline void recording_repeat(struct recording *recording, bool is_repeat)
{
	if (recording)
		recording->is_repeat = is_repeat;
}

const struct answer *recording_find(struct recording *recording, const char *key);
void recording_add(struct recording *recording, const char *key, int result,
		   const struct buffer *data);
/* As host_ask() has it. */
int recording_ask(struct recording *recording, const char *key, struct buffer *data,
		  int (*source)(const void *question, struct buffer *data), const void *question);
/* Go on to the last reading. False if it is there already. */
bool recording_advance(struct recording *recording);

/* Append the checksum of what @answers holds. */
void recording_seal(struct buffer *answers);
/* Into an empty buffer, and sealed. */
void recording_save(const struct recording *recording, struct buffer *out);
/* Replay what that wrote, and take @bytes over. Fails, with no message, if they are damaged. */
int recording_load(struct recording *recording, struct buffer *bytes);
void recording_free(struct recording *recording);

#endif
