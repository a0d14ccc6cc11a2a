/* SPDX-License-Identifier: GPL-2.0-only */
/* Between survey.c and the code that reads each part. */
#ifndef RDMA_SURVEY_PARTS_H
#define RDMA_SURVEY_PARTS_H

#include "survey/survey.h"

/* A device, as the snapshot has it and as the reading does. */
struct visit {
	struct reading *reading;
	const struct scope *scope;
	const struct device *device, *kept;
};

int read_ports(struct visit *visit);
int read_caps(struct visit *visit);
int finish_limits(struct reading *reading);
int read_objects(struct visit *visit);
int read_srqs(struct visit *visit);
int read_counters(struct visit *visit);

/* Free @allocation with the reading. */
void *reading_own(struct reading *reading, void *allocation);
/* A copy that lasts as long as the reading; NULL for NULL. */
const char *reading_keep(struct reading *reading, const char *text);
/* Note the present error, if @err is one, and go on. */
void reading_tolerate(struct reading *reading, int err);

#endif
