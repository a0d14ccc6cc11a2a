/* SPDX-License-Identifier: GPL-2.0-only */
/* A survey as Prometheus metrics, for "rdma metrics" and for the program that serves them. */
#ifndef RDMA_METRICS_METRICS_H
#define RDMA_METRICS_METRICS_H

#include "model/survey.h"

/* Append @survey as Prometheus text, with no more than @limit entries from any of its lists. */
void metrics_write(struct buffer *out, const struct survey *survey, size_t limit);

#endif
