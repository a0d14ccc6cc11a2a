/* SPDX-License-Identifier: GPL-2.0-only */
/* The arguments of a command that are still to be read. */
#ifndef RDMA_SYNTAX_ARGUMENTS_H
#define RDMA_SYNTAX_ARGUMENTS_H

#include "base/util.h"

struct arguments {
	char *const *next;
	size_t count;
};

static inline const char *arguments_peek(const struct arguments *arguments)
{
	return arguments->count ? *arguments->next : NULL;
}

/* NULL at the end. */
static inline const char *arguments_take(struct arguments *arguments)
{
	if (!arguments->count)
		return NULL;
	arguments->count--;
	return *arguments->next++;
}

/* Take out the first "--", which only ends the options. Gives how many arguments follow, or -1. */
static inline ssize_t arguments_drop_dashes(struct arguments *arguments)
{
	char **items = (char **)arguments->next;

	for (size_t i = 0; i < arguments->count; i++) {
		if (streq(items[i], "--")) {
			arguments->count--;
			memmove(items + i, items + i + 1, (arguments->count - i) * sizeof(*items));
			return (ssize_t)(arguments->count - i);
		}
	}
	return -1;
}

static inline bool abbreviates(const char *word, const char *keyword)
{
	return *word && starts_with(keyword, word);
}

#endif
