/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands that take a survey share. */
#ifndef RDMA_CMD_SURVEY_H
#define RDMA_CMD_SURVEY_H

#include "cli/request.h"
#include "survey/survey.h"

extern const struct arg_kind arg_devices;      /* .word is for struct scope */
extern const struct arg_kind arg_device_names; /* the same, but they need not exist */
extern const struct arg_kind arg_grouping;     /* an enum grouping */

extern const struct names traffic_source_names, doubt_names;

int get_netns(const struct record *record, const struct field *field, struct value *value);

/* clang-format off */
#define DEVICES_PARAM { "dev", &arg_devices, .help = "only these devices; no other is read" }
#define EXCLUDED_PARAM \
	{ "exclude", &arg_device_names, .help = "not these devices; each may be a shell pattern" }
#define NETNS_FIELD \
	{ "netns", FORMAT_STRING, "network namespace of the device, if it is another", .get = get_netns }
/* clang-format on */

#define PART_BIT(part) (1U << (part))
#define ALL_PARTS (PART_BIT(PART_COUNT) - 1)

/* Read these parts now. What fails is printed, once, and the rest goes on. */
int survey_read_parts(struct request *request, struct survey *survey, const struct scope *scope,
		      unsigned int parts);

#endif
