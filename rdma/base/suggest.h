/* SPDX-License-Identifier: GPL-2.0-only */
/* "Did you mean": the valid words that are nearest to a mistyped one. */
#ifndef RDMA_BASE_SUGGEST_H
#define RDMA_BASE_SUGGEST_H

#include "base/buffer.h"

struct suggestions {
	const char *typed;
	struct buffer nearest, all;
	unsigned int distance;
};

/* Start with { .typed = word }, offer each valid word, then call suggest_hint(). */
void suggest_offer(struct suggestions *suggestions, const char *valid);
/* Add the nearest words to the present error, or all of them if none is near. Returns @err. */
int suggest_hint(struct suggestions *suggestions, int err);

#endif
