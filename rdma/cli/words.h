/* SPDX-License-Identifier: GPL-2.0-only */
/* The words of a command that are still to be read. */
#ifndef RDMA_CLI_WORDS_H
#define RDMA_CLI_WORDS_H

#include "base/util.h"

struct words {
	char *const *next;
	size_t count;
};

/* WORDS("dev", "show", name) */
#define WORDS(...)                                                       \
	((struct words){ (char *const *)(const char *[]){ __VA_ARGS__ }, \
			 ARRAY_SIZE(((const char *[]){ __VA_ARGS__ })) })

static inline const char *words_peek(const struct words *words)
{
	return words->count ? *words->next : NULL;
}

/* NULL at the end. */
static inline const char *words_take(struct words *words)
{
	if (!words->count)
		return NULL;
	words->count--;
	return *words->next++;
}

static inline bool abbreviates(const char *word, const char *keyword)
{
	return *word && starts_with(keyword, word);
}

#endif
