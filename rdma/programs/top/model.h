/* SPDX-License-Identifier: GPL-2.0-only */
/* The survey, and how busy each port has been. */
#ifndef RDMA_PROGRAMS_TOP_MODEL_H
#define RDMA_PROGRAMS_TOP_MODEL_H

#include "model/survey.h"

#define HISTORY_LENGTH 16

/* Of a port's busier direction, oldest first. */
struct history {
	struct value activity[HISTORY_LENGTH];
};

struct model {
	struct survey survey;
	struct history *histories; /* in the order of the survey's ports */
};

/* Take over @reading. Pointers into the one that it replaces end here. */
void model_update(struct model *model, struct reading *reading);

#endif
