// SPDX-License-Identifier: GPL-2.0-only
#include "model/statistic.h"

#include "base/clock.h"
#include "kernel/counters.h"

struct statistic *statistics_add(struct statistics *statistics, struct host *host, const char *name,
				 struct value value)
{
	const struct meaning *meaning = meaning_of(host, name);

	vec_for_each(other, statistics)
		if (other->name == meaning->name)
			return NULL;
	if (meaning->in_words)
		value.number *= 4;
	vec_push(statistics, (struct statistic){ meaning->name, meaning->class, value,
						 .is_share = meaning->is_share });
	return &statistics->items[statistics->count - 1];
}

int statistics_add_reply(const struct record *record, void *context)
{
	struct statistics *statistics = context;
	struct counter_values values = {};

	statistics->time = host_now(record->device->host);
	counter_values_read(&values, record);
	vec_for_each(pair, &values)
		statistics_add(statistics, record->device->host, pair->label, pair->value);
	vec_free(&values);
	return 0;
}

void statistics_settle(struct statistics *statistics)
{
	struct statistic *firsts[CLASS_ERRORS] = {};

	vec_for_each(statistic, statistics) {
		struct statistic *first;

		if (statistic->class >= CLASS_ERRORS)
			continue;
		first = firsts[statistic->class] = firsts[statistic->class] ?: statistic;
		if (first == statistic)
			continue;
		statistic->class = CLASS_OTHER;
		if (statistic->is_share && first->is_share)
			value_add(&first->value, statistic->value);
	}
}

struct value statistic_increase(const struct statistic *later, const struct statistics *before)
{
	if (!later->value.present || later->is_saturated)
		return (struct value){};
	vec_for_each(earlier, before)
		if (earlier->name == later->name && earlier->value.present)
			return number_value(
				total_increase(earlier->value.number, later->value.number));
	return (struct value){};
}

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
