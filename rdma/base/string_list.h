/* SPDX-License-Identifier: GPL-2.0-only */
/* Strings that their list owns. All zeroes is an empty one. */
#ifndef RDMA_BASE_STRING_LIST_H
#define RDMA_BASE_STRING_LIST_H

#include "base/vec.h"

struct string_list {
	char **items;
	size_t count, capacity;
};

#define string_list_add(list, ...) vec_push(list, xasprintf(__VA_ARGS__))

static inline void string_list_free(struct string_list *list)
{
	vec_for_each(item, list)
		free(*item);
	vec_free(list);
}

/* The pieces of @text between any of @separators, empty ones too. */
static inline struct string_list string_list_split(const char *text, const char *separators)
{
	struct string_list pieces = {};

	for_each_piece(piece, text, separators)
		vec_push(&pieces, xstrdup(piece));
	return pieces;
}

#endif
