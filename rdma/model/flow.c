// SPDX-License-Identifier: GPL-2.0-only
#include "model/flow.h"

#include "model/parts.h"
#include "record/rate.h"

/* Statistic by statistic, so that one which failed to read once makes no spike. */
struct flow flow_between(const struct statistics *before, const struct statistics *now)
{
	bool is_partial[CLASS_OTHER] = {};
	struct flow flow = {};

	vec_for_each(later, now) {
		struct value increase;

		if (later->class == CLASS_OTHER)
			continue;
		increase = statistic_increase(later, before);
		is_partial[later->class] |= !increase.present;
		value_add(&flow.of[later->class], increase);
	}
	for_each_flow_class(class) {
		struct value *rate = &flow.of[class];

		rate->number = per_second(rate->number * (class <= CLASS_RX_BYTES ? 8 : 1),
					  now->time - before->time);
		/* Errors that were seen are worth showing, but a part cannot show that all is calm.
		 */
		if (is_partial[class] && !rate->number)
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
