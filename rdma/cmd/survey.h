/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands that take a survey share. */
#ifndef RDMA_CMD_SURVEY_H
#define RDMA_CMD_SURVEY_H

#include "cli/request.h"
#include "survey/survey.h"

extern const struct arg_kind arg_devices;  /* .word is for struct scope */
extern const struct arg_kind arg_grouping; /* an enum grouping */

/* clang-format off */
#define DEVICES_PARAM { "dev", &arg_devices, .help = "only these devices; no other is read" }
/* clang-format on */

#define PART_BIT(part) (1U << (part))
#define ALL_PARTS (PART_BIT(PART_COUNT) - 1)

/* Read these parts now. What fails is printed, once, and the rest goes on. */
int survey_read_parts(struct request *request, struct survey *survey, const struct scope *scope,
		      unsigned int parts);

#endif
