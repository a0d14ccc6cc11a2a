/* SPDX-License-Identifier: GPL-2.0-only */
/* Rates, from two readings of a list of statistics. */
#ifndef RDMA_SURVEY_FLOW_H
#define RDMA_SURVEY_FLOW_H

#include "survey/statistic.h"

/* For each second; bytes become bits. Absent until two readings have the statistic. */
struct flow {
	struct value of[SIGNAL_OTHER];
};

#define for_each_flow_signal(each) for (enum signal each = 0; each < SIGNAL_OTHER; each++)

struct flow flow_between(const struct statistics *before, const struct statistics *now);

#endif
