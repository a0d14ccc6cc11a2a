/* SPDX-License-Identifier: GPL-2.0-only */
/* The string-keyed attributes in an nldev reply's DRIVER nests: a driver's, and our patches'. */
#ifndef RDMA_RECORD_KEYED_H
#define RDMA_RECORD_KEYED_H

#include "record/attrs.h"
#include "record/value.h"

/* Start with { .rest = attrs }. */
struct keyed_reader {
	struct attrs rest, nest;
};

/* The next pair, from whichever nest. A malformed run ends its nest. */
bool keyed_next(struct keyed_reader *reader, struct pair *pair);

/* The string (with @is_text) or the number under @key; absent if there is none. */
struct value keyed_find(struct attrs attrs, const char *key, bool is_text);

#endif
