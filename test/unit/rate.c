// SPDX-License-Identifier: GPL-2.0-only
#include "model/statistic.h"

#include "base/clock.h"
#include "harness/check.h"

#define TURN_32 (UINT64_C(1) << 32)

TEST(a_total_that_rises)
{
	CHECK_INT(total_increase(5, 5), 0);
	CHECK_INT(total_increase(5, 12), 7);
	CHECK_INT(total_increase(1, 3 * TURN_32), 3 * TURN_32 - 1);
}

TEST(a_total_that_wraps)
{
	CHECK_INT(total_increase(TURN_32 - 10, 5), 15);
	CHECK_INT(total_increase(UINT64_MAX - 9, 5), 15);
}

TEST(a_sum_of_which_one_part_wraps)
{
	CHECK_INT(total_increase(5 * TURN_32 + 100, 4 * TURN_32 + 130), 30);
}

TEST(a_total_that_is_reset)
{
	CHECK_INT(total_increase(1000000, 0), 0);
	CHECK_INT(total_increase(1000000, 40), 40);
	CHECK_INT(total_increase(TURN_32 / 2, 40), 40);
	CHECK_INT(total_increase(8 * TURN_32 - 10, 40), 40);
}

TEST(a_total_that_steps_back)
{
	CHECK_INT(total_increase(1000000, 999000), 0);
}

TEST(rates_are_rounded_but_not_to_nothing)
{
	CHECK_INT(per_second(0, NSEC_PER_SEC), 0);
	CHECK_INT(per_second(1000, NSEC_PER_SEC / 4), 4000);
	CHECK_INT(per_second(5, 3 * NSEC_PER_SEC), 2);
	CHECK_INT(per_second(1, 60 * NSEC_PER_SEC), 1);
	CHECK_INT(per_second(UINT64_C(3000000000000), 60 * NSEC_PER_SEC), UINT64_C(50000000000));
	CHECK(per_second(UINT64_MAX, 0) == UINT64_MAX);
}
