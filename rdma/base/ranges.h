/* SPDX-License-Identifier: GPL-2.0-only */
/* A set of integers, as ascending ranges that do not touch. All zeroes is the empty set. */
#ifndef RDMA_BASE_RANGES_H
#define RDMA_BASE_RANGES_H

#include "base/vec.h"

struct range {
	uint64_t first, last;
};

struct ranges {
	struct range *items;
	size_t count, capacity;
};

/* Cheap in ascending order. After any other order, call ranges_sort() before anything else. */
void ranges_add(struct ranges *set, uint64_t first, uint64_t last);
void ranges_sort(struct ranges *set);
void ranges_remove(struct ranges *set, uint64_t first, uint64_t last);
/* The first range that ends at @number or later, or NULL. */
const struct range *ranges_from(const struct ranges *set, uint64_t number);
bool ranges_overlap(const struct ranges *set, uint64_t first, uint64_t last);
/* Add to @result what @set has between @first and @last. */
void ranges_add_overlap(struct ranges *result, const struct ranges *set, uint64_t first,
			uint64_t last);
/* How many integers there are, or UINT64_MAX if that is too many to say. */
uint64_t ranges_size(const struct ranges *set);
void ranges_free(struct ranges *set);

static inline bool ranges_contain(const struct ranges *set, uint64_t number)
{
	return ranges_overlap(set, number, number);
}

/* A break leaves only the present range. */
#define for_each_number(number, set)                                                          \
	vec_for_each(number##_range, set)                                                     \
		for (uint64_t number = number##_range->first; number <= number##_range->last; \
		     number++)

#endif
