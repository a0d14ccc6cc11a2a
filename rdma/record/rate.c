// SPDX-License-Identifier: GPL-2.0-only
#include "record/rate.h"

#include "base/clock.h"

/*
 * The kernel does not say how wide a counter is, or that it was reset, so a total that fell is
 * judged by how far. A wrap is believed if it means less than a quarter turn.
 */
uint64_t total_increase(uint64_t before, uint64_t now)
{
	uint64_t increase = now - before;

	if (now >= before || increase <= UINT64_MAX / 4)
		return increase;
	/* A port's total may be a sum of 32-bit counters, of which one wrapped. */
	if (before - now <= UINT32_MAX && (uint32_t)increase <= UINT32_MAX / 4)
		return (uint32_t)increase;
	/* A stock kernel's total can overshoot and step back, which is no reset. */
	return now < before / 2 ? now : 0;
}

uint64_t per_second(uint64_t increase, uint64_t nanoseconds)
{
	double rate = (double)increase * NSEC_PER_SEC / (double)MAX(nanoseconds, 1) + 0.5;

	if (rate >= 0x1p64)
		return UINT64_MAX;
	return MAX((uint64_t)rate, increase > 0);
}
