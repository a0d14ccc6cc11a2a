/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The system that is being read or changed. All that is learnt of it passes through a host, which
 * can thus be recorded and replayed. A host and its devices serve one thread at a time.
 */
#ifndef RDMA_KERNEL_HOST_H
#define RDMA_KERNEL_HOST_H

#include "base/buffer.h"
#include "base/idmap.h"

struct recording;

/* Start with { .root = "" }. */
struct host {
	const char *root;	     /* the directory that stands for /; "" for / itself */
	struct recording *recording; /* one that is being made or replayed; or NULL */
	struct idmap caches[2];	     /* by their type: those of the snapshot, and the others */
};

#define CACHE_FOR_EVER UINT64_MAX

/*
 * What one file of the program keeps of a host: sockets, devices, processes. Most of it is for one
 * snapshot, which is one command, one line of a batch or one refresh of a display.
 */
struct cache_type {
	size_t size;
	void (*release)(void *cache); /* frees what it points to; may be NULL */
	uint64_t lifetime;	      /* in nanoseconds, rounded up to the end of a snapshot */
};

void *host_new_cache(struct host *host, const struct cache_type *type);

/* It starts as zeroes. Pointers into it are good until the snapshot ends. */
static inline void *host_cache(struct host *host, const struct cache_type *type)
{
	return idmap_get(&host->caches[type->lifetime > 0], (uintptr_t)type) ?:
		       host_new_cache(host, type);
}

/* The same, for a type of which there is one for each @id. */
void *host_cache_for(struct host *host, const struct cache_type *type, uint64_t id);

void host_end_snapshot(struct host *host);
/* Drop every cache. The host can be used again. */
void host_close(struct host *host);

/* Appends what the running system says. Gives 0 or a negative errno. */
typedef int host_source(const void *question, struct buffer *answer);

/*
 * Replace what @answer holds with that of @source, with a NUL after it. A recording keeps it under
 * the key that the last arguments spell, which must thus never change, and gives -ENOENT for a key
 * that it lacks.
 */
int host_ask(struct host *host, struct buffer *answer, host_source *source, const void *question,
	     const char *key, ...) PRINTF_LIKE(5);

/* For an answer that is a struct of fixed-width numbers. What it lacks becomes zero. */
#define answer_take(answer, result)            \
	(memset(result, 0, sizeof(*(result))), \
	 memcpy(result, buffer_string(answer), MIN((answer)->length, sizeof(*(result)))))

bool host_is_replayed(const struct host *host);
/* -EROFS if it is replayed. */
int host_check_live(const struct host *host);
/* When the last answer was given: the clock that rates are worked out by. */
uint64_t host_now(const struct host *host);

/* For readings to compare. Gives the time of the first, for host_next_reading(). */
uint64_t host_first_reading(struct host *host);
/* End the snapshot, and sleep until @period after *@due. False once a recording has no more. */
bool host_next_reading(struct host *host, uint64_t *due, uint64_t period);

#endif
