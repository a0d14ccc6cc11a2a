// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/coverage.h"

static const struct range no_range = { 1, 0 };

void coverage_init(struct coverage *coverage)
{
	*coverage = (struct coverage){ .current = no_range };
	ranges_add(&coverage->open, 0, UINT32_MAX);
}

void coverage_free(struct coverage *coverage)
{
	ranges_free(&coverage->open);
}

bool coverage_find(struct coverage *coverage, uint64_t id)
{
	const struct range *range = ranges_from(&coverage->open, id);

	if (!range || range->first > id)
		return false;
	coverage->current = *range;
	return true;
}

void coverage_end_message(struct coverage *coverage, size_t length)
{
	struct coverage_pass *pass = &coverage->pass;

	if (!coverage->message_has_rows)
		return;
	ranges_remove(&coverage->open, pass->messages ? coverage->message_first_id : 0,
		      pass->last_id);
	coverage->message_has_rows = false;
	coverage->current = no_range;
	pass->messages++;
	pass->last_message = length;
	pass->longest_message = MAX(pass->longest_message, length);
}

/*
 * If the last message was full, the rows after it may have been skipped, all of them. The kernel
 * does not say so. It was not full if a row of twice the largest size would have fitted, whichever
 * of its three buffer sizes the kernel used.
 */
static bool last_message_had_room(const struct coverage_pass *pass)
{
	static const size_t buffers[] = { 4096, 8192, 32768 }, most_overhead = 800;
	size_t needed = pass->last_message + 2 * pass->largest_row;

	if (pass->last_message > buffers[1] && needed <= pass->longest_message)
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		if (pass->last_message <= buffers[i] && needed > buffers[i] - most_overhead)
			return false;
	return true;
}

void coverage_end_pass(struct coverage *coverage)
{
	const struct coverage_pass *pass = &coverage->pass, *previous = &coverage->previous_pass;

	/* Rows are skipped only when listed ones go, and then two dumps differ. */
	if (!pass->rows || (pass->rows == previous->rows && pass->id_sum == previous->id_sum))
		coverage->open.count = 0;
	else if (last_message_had_room(pass))
		ranges_remove(&coverage->open, pass->last_id, UINT32_MAX);
	coverage->previous_pass = *pass;
	coverage->pass = (struct coverage_pass){};
}

bool coverage_worth_probing(const struct coverage *coverage)
{
	/* A probe costs what a few rows of a dump do, and dumps get dearer as they grow. */
	return ranges_size(&coverage->open) <= 64 + coverage->previous_pass.rows / 4;
}
