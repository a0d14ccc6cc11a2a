// SPDX-License-Identifier: GPL-2.0-only
/* Which ids a dump that resumes by position leaves open. */
#include "kernel/coverage.h"
#include "harness/check.h"

#define ROW 80
#define FULL 32400
#define ROOMY 1000

/* Gives the number of new rows. */
static unsigned int message(struct coverage *coverage, uint64_t first, uint64_t last, size_t length)
{
	unsigned int fresh = 0;

	for (uint64_t id = first; id <= last; id++)
		fresh += coverage_add_row(coverage, id, ROW);
	coverage_end_message(coverage, length);
	return fresh;
}

TEST(dense_ids_need_nothing_more)
{
	CLEANUP(coverage_free) struct coverage coverage;

	coverage_init(&coverage);
	CHECK_INT(message(&coverage, 17, 416, FULL), 400);
	CHECK_INT(message(&coverage, 417, 420, ROOMY), 4);
	coverage_end_pass(&coverage);
	CHECK_INT(coverage.open.count, 0);
}

TEST(repeats_are_dropped_and_a_small_jump_is_probed)
{
	CLEANUP(coverage_free) struct coverage coverage;

	coverage_init(&coverage);
	message(&coverage, 0, 399, FULL);
	CHECK_INT(message(&coverage, 397, 796, FULL), 397);
	message(&coverage, 800, 810, ROOMY);
	coverage_end_pass(&coverage);
	CHECK_INT(ranges_size(&coverage.open), 3);
	CHECK(ranges_contain(&coverage.open, 797) && ranges_contain(&coverage.open, 799));
	CHECK(coverage_worth_probing(&coverage));
}

TEST(a_second_dump_gives_only_what_the_first_skipped)
{
	CLEANUP(coverage_free) struct coverage coverage;

	coverage_init(&coverage);
	message(&coverage, 0, 399, FULL);
	message(&coverage, 700, 710, ROOMY);
	coverage_end_pass(&coverage);
	CHECK(!coverage_worth_probing(&coverage));

	CHECK_INT(message(&coverage, 311, 710, 20000), 300);
	coverage_end_pass(&coverage);
	CHECK_INT(coverage.open.count, 0);
}

TEST(a_dump_that_ends_on_a_full_message_may_have_lost_its_tail)
{
	static const size_t full_lengths[] = { 3700, 7800, FULL };

	for (size_t i = 0; i < ARRAY_SIZE(full_lengths); i++) {
		CLEANUP(coverage_free) struct coverage coverage;

		coverage_init(&coverage);
		message(&coverage, 0, 39, full_lengths[i]);
		coverage_end_pass(&coverage);
		CHECK(ranges_contain(&coverage.open, 40));
	}
}

TEST(two_equal_dumps_settle_gaps_that_no_message_can_span)
{
	CLEANUP(coverage_free) struct coverage coverage;

	coverage_init(&coverage);
	for (int pass = 0; pass < 2; pass++) {
		message(&coverage, 0, 0, FULL);
		message(&coverage, 5000, 5000, FULL);
		coverage_end_pass(&coverage);
		CHECK_INT(coverage.open.count, pass ? 0 : 2);
	}
}
