// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/host.h"

#include "base/clock.h"
#include "base/error.h"
#include "kernel/recording.h"

struct cache {
	const struct cache_type *type;
	uint64_t made_at;
	struct idmap entries; /* of host_cache_for(), in place of .data */
	max_align_t data[];
};

void *host_new_cache(struct host *host, const struct cache_type *type)
{
	struct cache *cache = xcalloc(1, sizeof(*cache) + type->size);

	cache->type = type;
	cache->made_at = type->lifetime ? clock_now() : 0;
	idmap_put(&host->caches[type->lifetime > 0], (uintptr_t)type, cache->data);
	return cache->data;
}

static struct cache *cache_of(void *data)
{
	return (struct cache *)((char *)data - offsetof(struct cache, data));
}

void *host_cache_for(struct host *host, const struct cache_type *type, uint64_t id)
{
	/* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the data is inside its cache */
	return idmap_need(&cache_of(host_cache(host, type))->entries, id, type->size);
}

static void free_cache(void *data)
{
	struct cache *cache = cache_of(data);

	if (cache->type->release && !cache->entries.count)
		cache->type->release(data);
	for_each_slot(slot, &cache->entries)
		if (cache->type->release)
			cache->type->release(slot->value);
	idmap_clear(&cache->entries, free);
	free(cache);
}

void host_end_snapshot(struct host *host)
{
	struct idmap lasting = host->caches[1];
	uint64_t now = clock_now();

	idmap_clear(&host->caches[0], free_cache);
	host->caches[1] = (struct idmap){};
	for_each_slot(slot, &lasting) {
		const struct cache *cache = cache_of(slot->value);

		if (now - cache->made_at < cache->type->lifetime)
			idmap_put(&host->caches[1], slot->id, slot->value);
		else
			free_cache(slot->value);
	}
	idmap_clear(&lasting, NULL);
}

void host_close(struct host *host)
{
	idmap_clear(&host->caches[0], free_cache);
	idmap_clear(&host->caches[1], free_cache);
}

int host_ask(struct host *host, struct buffer *answer, host_source *source, const void *question,
	     const char *key, ...)
{
	AUTO_FREE char *spelt = host->recording ? formatted(key) : NULL;
	int err;

	answer->length = 0;
	err = spelt ? recording_ask(host->recording, spelt, answer, source, question) :
		      source(question, answer);
	buffer_string(answer);
	return err;
}

bool host_is_replayed(const struct host *host)
{
	return host->recording && host->recording->is_replayed;
}

int host_check_live(const struct host *host)
{
	if (!host_is_replayed(host))
		return 0;
	return fail_as(-EROFS, "This needs the running system, not a recording; leave out --from.");
}

uint64_t host_now(const struct host *host)
{
	return host->recording ? host->recording->now : clock_now();
}

uint64_t host_first_reading(struct host *host)
{
	if (host->recording)
		host->recording->reading = RECORDING_FIRST;
	return clock_now();
}

bool host_next_reading(struct host *host, uint64_t *due, uint64_t period)
{
	host_end_snapshot(host);
	if (host->recording)
		return recording_advance(host->recording);
	clock_sleep_period(due, period);
	return true;
}
