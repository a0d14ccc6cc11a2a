/* SPDX-License-Identifier: GPL-2.0-only */
/* rdma metrics: what its files share with the program that serves it. */
#ifndef RDMA_CMD_METRICS_METRICS_H
#define RDMA_CMD_METRICS_METRICS_H

#include "survey/survey.h"

static inline struct scope metrics_scope(const char *devices, const char *excluded)
{
	return (struct scope){ devices, excluded, .qps = true, .maxima = true };
}

/* Append @survey as Prometheus text, with no more than @limit entries from any of its lists. */
void metrics_write(struct buffer *out, const struct survey *survey, size_t limit);

#endif
