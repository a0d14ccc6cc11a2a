// SPDX-License-Identifier: GPL-2.0-only
#include "programs/top/model.h"

/* Soft RoCE on a stock kernel counts only packets. */
static struct value activity(const struct flow *flow)
{
	bool has_bytes = flow->of[CLASS_TX_BYTES].present;
	struct value sent = flow->of[has_bytes ? CLASS_TX_BYTES : CLASS_TX_PACKETS];
	struct value received = flow->of[has_bytes ? CLASS_RX_BYTES : CLASS_RX_PACKETS];

	return received.number > sent.number ? received : sent;
}

static void extend_histories(struct model *model, const struct reading *before,
			     const struct reading *now)
{
	struct history *histories = xcalloc(now->ports.count, sizeof(*histories));

	vec_for_each(port, &now->ports) {
		struct value *values = histories[port - now->ports.items].activity;

		vec_for_each(earlier, &before->ports)
			if (earlier->device->index == port->device->index &&
			    earlier->number == port->number)
				memcpy(values,
				       model->histories[earlier - before->ports.items].activity + 1,
				       (HISTORY_LENGTH - 1) * sizeof(*values));
		values[HISTORY_LENGTH - 1] = activity(&port->flow);
	}
	free(model->histories);
	model->histories = histories;
}

void model_update(struct model *model, struct reading *reading)
{
	struct reading *before = survey_update(&model->survey, reading);

	if (reading->part == PART_PORTS)
		extend_histories(model, before, reading);
	reading_free(before);
}
