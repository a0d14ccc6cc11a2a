/* SPDX-License-Identifier: GPL-2.0-only */
/* Rates, from two readings of a list of statistics. */
#ifndef RDMA_MODEL_FLOW_H
#define RDMA_MODEL_FLOW_H

#include "model/statistic.h"

/* For each second; bytes become bits. Absent until two readings have the statistic. */
struct flow {
	struct value of[CLASS_OTHER];
};

#define for_each_flow_class(each) for (enum counter_class each = 0; each < CLASS_OTHER; each++)

struct flow flow_between(const struct statistics *before, const struct statistics *now);

#endif
