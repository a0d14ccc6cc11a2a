// SPDX-License-Identifier: GPL-2.0-only
/* The traffic of each row: from QP counters if they cover it, the probe, or sequence numbers. */
#include "kernel/restrack.h"
#include "model/rows.h"

/* What is known of one row's QPs. */
struct evidence {
	uint64_t connected,
		counted; /* QPs, and those of them in a counter that is the row's alone */
	struct flow flow;
	bool lacks[CLASS_OTHER], has_counter;
	struct value psn_packets;
	bool is_unread;
	struct flow probed;
	bool has_qp, has_lost_qp, offers_devx;
};

static bool is_connected(const struct qp *qp)
{
	return qp->state >= QP_RTR && qp->state <= QP_SQE;
}

/* A QP that is newer than the reading of objects has no say. */
const struct usage *usage_of_counter(const struct usage_table *table, const struct survey *survey,
				     const struct qp_counter *counter)
{
	const struct usage *common = NULL;

	for_each_number(lqpn, &counter->lqpns) {
		const struct qp *qp = survey_qp(survey, counter, lqpn);
		const struct usage *row;

		if (!qp)
			continue;
		row = usage_of_qp(table, qp);
		if (!row || (common && row != common))
			return NULL;
		common = row;
	}
	return common;
}

static void add_counter(struct evidence *evidence, const struct survey *survey,
			const struct qp_counter *counter)
{
	evidence->has_counter = true;
	for_each_number(lqpn, &counter->lqpns) {
		const struct qp *qp = survey_qp(survey, counter, lqpn);

		evidence->counted += qp && is_connected(qp);
	}
	for_each_flow_class(class) {
		evidence->lacks[class] |= !counter->flow.of[class].present;
		value_add(&evidence->flow.of[class], counter->flow.of[class]);
	}
}

static void add_qp(struct evidence *evidence, struct usage *row, const struct survey *survey,
		   const struct qp *qp)
{
	struct flow probed = survey_qp_flow(survey, qp);

	if (!evidence->has_qp)
		evidence->has_lost_qp = row->unmeasured.present;
	evidence->has_qp = true;
	evidence->offers_devx |= qp->driver == RDMA_DRIVER_MLX5;
	for_each_flow_class(class)
		value_add(&evidence->probed.of[class], probed.of[class]);
	evidence->connected += is_connected(qp);
	evidence->is_unread |= !qp->packets_per_second.present;
	value_add(&evidence->psn_packets, qp->packets_per_second);
	if (qp->doubt > row->unmeasured.number)
		row->unmeasured = number_value(qp->doubt);
}

static void conclude(struct usage *row, const struct evidence *evidence)
{
	if (evidence->has_counter && evidence->counted == evidence->connected &&
	    !row->has_lost_counters) {
		for_each_flow_class(class) {
			if (evidence->lacks[class])
				continue;
			row->flow.of[class] = evidence->flow.of[class];
			if (class < CLASS_ERRORS)
				row->source = number_value(SOURCE_COUNTERS);
		}
	}
	if (!row->source.present && evidence->probed.of[CLASS_TX_BYTES].present &&
	    !evidence->has_lost_qp) {
		for (enum counter_class class = 0; class < CLASS_ERRORS; class++)
			row->flow.of[class] = evidence->probed.of[class];
		row->source = number_value(SOURCE_PROBE);
	}
	if (row->source.present) {
		row->unmeasured = (struct value){};
	} else if (row->has_devx || (evidence->offers_devx && row->may_have_others)) {
		row->unmeasured = number_value(DOUBT_DEVX);
	} else if (!row->unmeasured.present && !evidence->is_unread) {
		row->flow.of[CLASS_TX_PACKETS] = evidence->psn_packets;
		row->source = number_value(evidence->offers_devx && row->has_unknown_others ?
						   SOURCE_LISTED_PSN :
						   SOURCE_PSN);
	}
}

void add_traffic(struct usage_table *table, const struct survey *survey)
{
	struct idmap all = {};

	vec_for_each(qp, &survey->parts[PART_OBJECTS]->qps) {
		struct usage *row = usage_of_qp(table, qp);

		if (row)
			add_qp(idmap_need(&all, (uintptr_t)row, sizeof(struct evidence)), row,
			       survey, qp);
	}
	vec_for_each(counter, &survey->parts[PART_COUNTERS]->counters) {
		const struct usage *row = usage_of_counter(table, survey, counter);

		if (row)
			add_counter(idmap_need(&all, (uintptr_t)row, sizeof(struct evidence)),
				    survey, counter);
	}
	vec_for_each(row, &table->rows) {
		const struct evidence *evidence = idmap_get(&all, (uintptr_t)*row);

		if (evidence && !(*row)->lacks_qp_states)
			conclude(*row, evidence);
	}
	idmap_clear(&all, free);
}

const char *usage_advice(const struct usage_table *table, const struct survey *survey)
{
	vec_for_each(each, &table->rows) {
		const struct usage *row = *each;

		if (!row->owner.is_kernel && !row->flow.of[CLASS_TX_BYTES].present &&
		    (row->unmeasured.present || row->flow.of[CLASS_TX_PACKETS].number))
			return idmap_get(&survey->parts[PART_COUNTERS]->advice, row->device->index);
	}
	return NULL;
}
