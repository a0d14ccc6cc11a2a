/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which ids a listing has yet to account for, on a kernel whose dumps are not exact.
 *
 * Such a kernel resumes a dump by counting rows, so it skips some when earlier ones have gone,
 * and repeats some when earlier ones have come. But each message is one walk in id order: it
 * settles every id from its first row to its last. What lies between messages stays open.
 */
#ifndef RDMA_KERNEL_COVERAGE_H
#define RDMA_KERNEL_COVERAGE_H

#include "base/ranges.h"

struct coverage {
	struct ranges open;
	struct range current; /* the open range that the last row fell in */
	struct coverage_pass {
		uint64_t rows, id_sum; /* a fingerprint of what it saw */
		size_t messages, largest_row;
		size_t longest_message, last_message;
		uint64_t last_id;
	} pass, previous_pass;
	bool message_has_rows;
	uint64_t message_first_id;
};

void coverage_init(struct coverage *coverage);
void coverage_free(struct coverage *coverage);

/* Tell it, in order, of each row, of the end of each message, and of the end of each dump. */
void coverage_end_message(struct coverage *coverage, size_t length);
void coverage_end_pass(struct coverage *coverage);
bool coverage_find(struct coverage *coverage, uint64_t id);

/* Whether the row is new. */
static inline bool coverage_add_row(struct coverage *coverage, uint64_t id, size_t length)
{
	struct coverage_pass *pass = &coverage->pass;

	if (!coverage->message_has_rows)
		coverage->message_first_id = id;
	coverage->message_has_rows = true;
	pass->rows++;
	pass->id_sum += id * id;
	pass->last_id = id;
	pass->largest_row = MAX(pass->largest_row, length);
	return (id >= coverage->current.first && id <= coverage->current.last) ||
	       coverage_find(coverage, id);
}

/* Whether asking for each open id costs less than another dump would. */
bool coverage_worth_probing(const struct coverage *coverage);

#endif
