/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands that take a survey share. */
#ifndef RDMA_CMD_SURVEY_H
#define RDMA_CMD_SURVEY_H

#include "cli/request.h"
#include "model/survey.h"

#define PART_BIT(part) (1U << (part))
#define ALL_PARTS (PART_BIT(PART_COUNT) - 1)

/* Read these parts now. What fails is printed, once, and the rest goes on. */
int request_survey(struct request *request, struct survey *survey, const struct scope *scope,
		   unsigned int parts);

#endif
