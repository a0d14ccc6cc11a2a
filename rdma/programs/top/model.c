// SPDX-License-Identifier: GPL-2.0-only
#include "programs/top/model.h"

#include "record/rate.h"

void flow_add(struct flow *sum, const struct flow *flow)
{
	for (enum signal signal = 0; signal < SIGNAL_OTHER; signal++)
		value_add(&sum->of[signal], flow->of[signal]);
}

/* Statistic by statistic, so that one which failed to read once makes no spike. */
static struct flow flow_between(const struct statistics *before, const struct statistics *now)
{
	struct flow flow = {};

	vec_for_each(later, now) {
		if (later->signal == SIGNAL_OTHER || !later->value.present)
			continue;
		vec_for_each(earlier, before)
			if (earlier->name == later->name && earlier->value.present)
				value_add(&flow.of[later->signal],
					  number_value(total_increase(earlier->value.number,
								      later->value.number)));
	}
	for (enum signal signal = 0; signal < SIGNAL_OTHER; signal++) {
		uint64_t *number = &flow.of[signal].number;

		*number = per_second(*number * (signal <= SIGNAL_RX_BYTES ? 8 : 1),
				     now->time - before->time);
	}
	return flow;
}

/* Soft RoCE on a stock kernel counts only packets. */
static struct value activity(const struct flow *flow)
{
	bool has_bytes = flow->of[SIGNAL_TX_BYTES].present;
	struct value sent = flow->of[has_bytes ? SIGNAL_TX_BYTES : SIGNAL_TX_PACKETS];
	struct value received = flow->of[has_bytes ? SIGNAL_RX_BYTES : SIGNAL_RX_PACKETS];

	return received.number > sent.number ? received : sent;
}

static void update_ports(struct model *model, const struct reading *before,
			 const struct reading *now)
{
	struct port_flow *flows = xcalloc(now->ports.count, sizeof(*flows));

	vec_for_each(port, &now->ports) {
		struct port_flow *flow = &flows[port - now->ports.items];

		vec_for_each(earlier, &before->ports) {
			if (earlier->device->index != port->device->index ||
			    earlier->number != port->number)
				continue;
			flow->flow = flow_between(&earlier->statistics, &port->statistics);
			memcpy(flow->history,
			       model->ports[earlier - before->ports.items].history + 1,
			       sizeof(flow->history) - sizeof(*flow->history));
			flow->history[HISTORY_LENGTH - 1] = activity(&flow->flow);
		}
	}
	free(model->ports);
	model->ports = flows;
}

static void update_counters(struct model *model, const struct reading *before,
			    const struct reading *now)
{
	struct idmap known = {};

	vec_for_each(counter, &before->counters)
		idmap_put(&known, device_key(counter->device, counter->number),
			  &counter->statistics);
	free(model->counters);
	model->counters = xcalloc(now->counters.count, sizeof(*model->counters));
	vec_for_each(counter, &now->counters) {
		const struct statistics *earlier =
			idmap_get(&known, device_key(counter->device, counter->number));

		if (earlier)
			model->counters[counter - now->counters.items] =
				flow_between(earlier, &counter->statistics);
	}
	idmap_clear(&known, NULL);
}

void model_update(struct model *model, struct reading *reading)
{
	struct reading *before = survey_update(&model->survey, reading);

	if (reading->part == PART_PORTS)
		update_ports(model, before, reading);
	else if (reading->part == PART_COUNTERS)
		update_counters(model, before, reading);
	reading_free(before);
}
