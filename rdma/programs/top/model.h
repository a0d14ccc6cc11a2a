/* SPDX-License-Identifier: GPL-2.0-only */
/* The survey, and the rates between its last two readings. */
#ifndef RDMA_TOP_MODEL_H
#define RDMA_TOP_MODEL_H

#include "survey/survey.h"

#define HISTORY_LENGTH 16

/* For each second; bytes become bits. Absent until two readings have the statistic. */
struct flow {
	struct value of[SIGNAL_OTHER];
};

struct port_flow {
	struct flow flow;
	struct value history[HISTORY_LENGTH]; /* of the busier direction, oldest first */
};

struct model {
	struct survey survey;
	/* In the order of the survey's ports, and of its QP counters. */
	struct port_flow *ports;
	struct flow *counters;
};

/* Take over @reading. Pointers into the one that it replaces end here. */
void model_update(struct model *model, struct reading *reading);

void flow_add(struct flow *sum, const struct flow *flow);

#endif
