/* SPDX-License-Identifier: GPL-2.0-only */
/* The words of a command that are still to be read. */
#ifndef RDMA_SYNTAX_WORDS_H
#define RDMA_SYNTAX_WORDS_H

#include "base/util.h"

struct words {
	char *const *next;
	size_t count;
};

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

/* Take out the first "--", which only ends the options. Gives how many words follow, or -1. */
static inline ssize_t words_drop_dashes(struct words *words)
{
	char **items = (char **)words->next;

	for (size_t i = 0; i < words->count; i++) {
		if (streq(items[i], "--")) {
			words->count--;
			memmove(items + i, items + i + 1, (words->count - i) * sizeof(*items));
			return (ssize_t)(words->count - i);
		}
	}
	return -1;
}

static inline bool abbreviates(const char *word, const char *keyword)
{
	return *word && starts_with(keyword, word);
}

#endif
