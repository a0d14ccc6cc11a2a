// SPDX-License-Identifier: GPL-2.0-only
#include "record/rate.h"
#include "survey/parts.h"

static struct value increase_of(const struct statistic *later, const struct statistics *before)
{
	if (!later->value.present || later->is_saturated)
		return (struct value){};
	vec_for_each(earlier, before)
		if (earlier->name == later->name && earlier->value.present)
			return number_value(
				total_increase(earlier->value.number, later->value.number));
	return (struct value){};
}

/* Statistic by statistic, so that one which failed to read once makes no spike. */
struct flow flow_between(const struct statistics *before, const struct statistics *now)
{
	bool is_partial[SIGNAL_OTHER] = {};
	struct flow flow = {};

	vec_for_each(later, now) {
		struct value increase;

		if (later->signal == SIGNAL_OTHER)
			continue;
		increase = increase_of(later, before);
		is_partial[later->signal] |= !increase.present;
		value_add(&flow.of[later->signal], increase);
	}
	for_each_flow_signal(signal)
	{
		struct value *rate = &flow.of[signal];

		rate->number = per_second(rate->number * (signal <= SIGNAL_RX_BYTES ? 8 : 1),
					  now->time - before->time);
		/* Errors that were seen are worth showing, but a part cannot show that all is calm.
		 */
		if (is_partial[signal] && !rate->number)
			rate->present = false;
	}
	return flow;
}

void follow_ports(struct reading *now, const struct reading *before)
{
	struct idmap known = {};

	vec_for_each(port, &before->ports)
		idmap_put(&known, device_key(port->device, port->number), port);
	vec_for_each(port, &now->ports) {
		const struct port *earlier =
			idmap_get(&known, device_key(port->device, port->number));

		if (earlier)
			port->flow = flow_between(&earlier->statistics, &port->statistics);
	}
	idmap_clear(&known, NULL);
}

/* A driver gives a freed counter's number to the next, whose QPs are others. */
static bool are_comparable(const struct qp_counter *a, const struct qp_counter *b)
{
	if (a->is_sum_of_qps)
		return a->lqpns.count && a->lqpns.count == b->lqpns.count &&
		       !memcmp(a->lqpns.items, b->lqpns.items,
			       a->lqpns.count * sizeof(struct range));
	vec_for_each(range, &a->lqpns)
		if (ranges_overlap(&b->lqpns, range->first, range->last))
			return true;
	return false;
}

void follow_counters(struct reading *now, const struct reading *before)
{
	struct idmap known = {};

	vec_for_each(counter, &before->counters)
		idmap_put(&known, device_key(counter->device, counter->number), counter);
	vec_for_each(counter, &now->counters) {
		const struct qp_counter *earlier =
			idmap_get(&known, device_key(counter->device, counter->number));

		if (earlier && are_comparable(counter, earlier))
			counter->flow = flow_between(&earlier->statistics, &counter->statistics);
	}
	idmap_clear(&known, NULL);
}
