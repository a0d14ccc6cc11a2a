// SPDX-License-Identifier: GPL-2.0-only
#include "survey/statistic.h"

#include "kernel/counters.h"
#include "survey/counter_names.h"

void statistics_add(const char *name, struct value value, void *context)
{
	const struct meaning *meaning = meaning_of(name);
	struct statistic added = { meaning->name, meaning->signal, .value = value };
	struct statistics *statistics = context;
	struct statistic *first = NULL;

	vec_for_each(other, statistics) {
		if (other->name == added.name)
			return;
		if (added.signal < SIGNAL_ERRORS && other->signal == added.signal)
			first = other;
	}
	if (first) {
		added.signal = SIGNAL_OTHER;
		if (meaning->is_share && meaning_of(first->name)->is_share)
			value_add(&first->value, value);
	}
	if (meaning->in_words)
		added.value.number *= 4;
	vec_push(statistics, added);
}

int statistics_add_reply(const struct record *record, void *statistics)
{
	struct counter_values values = {};

	counter_values_read(&values,
			    attr_payload(record_attr(record, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS)));
	vec_for_each(pair, &values)
		statistics_add(pair->label, pair->value, statistics);
	vec_free(&values);
	return 0;
}
