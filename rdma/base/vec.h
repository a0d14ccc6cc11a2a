/* SPDX-License-Identifier: GPL-2.0-only */
/* A growing array of any type. All zeroes is an empty one. */
#ifndef RDMA_BASE_VEC_H
#define RDMA_BASE_VEC_H

#include "base/util.h"

#define VEC(type)                       \
	struct {                        \
		typeof(type) *items;    \
		size_t count, capacity; \
	}

/* Make room for @extra more items. Pointers to items do not survive this. */
#define vec_reserve(vec, extra)                                                                  \
	do {                                                                                     \
		if (unlikely((vec)->capacity - (vec)->count < (extra))) {                        \
			(vec)->capacity = 2 * (vec)->count + (extra) + 8;                        \
			(vec)->items = must_allocate(reallocarray((vec)->items, (vec)->capacity, \
								  sizeof(*(vec)->items)));       \
		}                                                                                \
	} while (0)

#define vec_push(vec, ...)                                  \
	do {                                                \
		vec_reserve(vec, 1);                        \
		(vec)->items[(vec)->count] = (__VA_ARGS__); \
		(vec)->count++;                             \
	} while (0)

/* Nothing may be added to the null pointer of an empty vector, not even 0. */
#define vec_end(vec) ((vec)->items ? (vec)->items + (vec)->count : NULL)

#define vec_for_each(item, vec)                          \
	for (typeof(*(vec)->items) *item = (vec)->items; \
	     item && item < (vec)->items + (vec)->count; item++)

/* qsort() may not be given the null pointer of an empty vector. */
#define vec_sort(vec, compare) \
	((vec)->count ? qsort((vec)->items, (vec)->count, sizeof(*(vec)->items), compare) : (void)0)
#define vec_sort_with(vec, compare, context)                                                    \
	((vec)->count ?                                                                         \
		 qsort_r((vec)->items, (vec)->count, sizeof(*(vec)->items), compare, context) : \
		 (void)0)

/* Nor may bsearch(). Gives the item of a sorted vector that equals *@key, or NULL. */
#define vec_search(vec, key, compare)                                                              \
	((vec)->count ? bsearch(key, (vec)->items, (vec)->count, sizeof(*(vec)->items), compare) : \
			NULL)

#define vec_free(vec)                               \
	do {                                        \
		free((vec)->items);                 \
		(vec)->items = NULL;                \
		(vec)->count = (vec)->capacity = 0; \
	} while (0)

#endif
