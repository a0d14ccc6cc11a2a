// SPDX-License-Identifier: GPL-2.0-only
#include "base/ranges.h"

void ranges_add(struct ranges *set, uint64_t first, uint64_t last)
{
	struct range *top = set->count ? &set->items[set->count - 1] : NULL;

	if (top && first >= top->first && (first <= top->last || first - 1 == top->last))
		top->last = MAX(top->last, last);
	else
		vec_push(set, (struct range){ first, last });
}

static int compare_starts(const void *a, const void *b)
{
	const struct range *left = a, *right = b;

	return COMPARE(left->first, right->first);
}

void ranges_sort(struct ranges *set)
{
	size_t count = set->count;

	vec_sort(set, compare_starts);
	set->count = 0;
	for (size_t i = 0; i < count; i++)
		ranges_add(set, set->items[i].first, set->items[i].last);
}

const struct range *ranges_from(const struct ranges *set, uint64_t number)
{
	size_t low = 0, high = set->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (set->items[middle].last < number)
			low = middle + 1;
		else
			high = middle;
	}
	return low < set->count ? &set->items[low] : NULL;
}

bool ranges_overlap(const struct ranges *set, uint64_t first, uint64_t last)
{
	const struct range *range = ranges_from(set, first);

	return range && range->first <= last;
}

void ranges_add_overlap(struct ranges *result, const struct ranges *set, uint64_t first,
			uint64_t last)
{
	const struct range *range = ranges_from(set, first);

	for (; range && range < set->items + set->count && range->first <= last; range++)
		ranges_add(result, MAX(range->first, first), MIN(range->last, last));
}

void ranges_remove(struct ranges *set, uint64_t first, uint64_t last)
{
	struct ranges rest = {};

	if (first > 0)
		ranges_add_overlap(&rest, set, 0, first - 1);
	if (last < UINT64_MAX)
		ranges_add_overlap(&rest, set, last + 1, UINT64_MAX);
	ranges_free(set);
	*set = rest;
}

uint64_t ranges_size(const struct ranges *set)
{
	uint64_t size = set->count;

	vec_for_each(range, set)
		if (ckd_add(&size, size, range->last - range->first))
			return UINT64_MAX;
	return size;
}

void ranges_free(struct ranges *set)
{
	vec_free(set);
}
