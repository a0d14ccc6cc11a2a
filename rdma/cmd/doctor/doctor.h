/* SPDX-License-Identifier: GPL-2.0-only */
/* rdma doctor: what its files share. */
#ifndef RDMA_CMD_DOCTOR_DOCTOR_H
#define RDMA_CMD_DOCTOR_DOCTOR_H

#include "cli/request.h"
#include "model/survey.h"

enum level {
	LEVEL_OK,
	LEVEL_NOTE,
	LEVEL_WARNING,
	LEVEL_ERROR /* jobs cannot run */
};

struct finding {
	uint8_t level;
	const char *check, *remedy;
	/* What it is about, where that applies. */
	const struct device *device;
	struct value port, pid;
	const char *cgroup, *tier;
	const char *message; /* report() sets this */
};

struct examination {
	struct request *request;
	struct survey survey;
	int err; /* of the output */
};

void report(struct examination *examination, struct finding finding, const char *format, ...)
	PRINTF_LIKE(3);

/* Whether a program can open a device and send from it. */
void check_ports(struct examination *examination);
/* Whether the jobs that run have room, and work. */
void check_jobs(struct examination *examination);

#endif
