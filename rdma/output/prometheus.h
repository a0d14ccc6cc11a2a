/* SPDX-License-Identifier: GPL-2.0-only */
/* Prometheus's text format. Samples may come in any order; they leave grouped by metric. */
#ifndef RDMA_OUTPUT_PROMETHEUS_H
#define RDMA_OUTPUT_PROMETHEUS_H

#include "base/buffer.h"
#include "record/value.h"

enum metric_unit {
	METRIC_AS_IT_IS,
	METRIC_FROM_NANOSECONDS, /* to seconds */
	METRIC_FROM_BITS	 /* to bytes */
};

struct metric {
	const char *name, *type, *help;
	enum metric_unit unit;
};

/* Start with { metrics, count }. */
struct exposition {
	const struct metric *metrics;
	size_t count;
	struct buffer *samples; /* by metric */
};

/* Append to a list of labels, unless @text is NULL. */
void prometheus_label(struct buffer *labels, const char *name, const char *text);
void prometheus_number_label(struct buffer *labels, const char *name, uint64_t number);

/* An absent value gives no sample. If @name is set, it and @text are one more label. */
void prometheus_sample(struct exposition *exposition, size_t metric, const struct buffer *labels,
		       const char *name, const char *text, struct value value);

/* Append the metrics that have samples, and free those. */
void prometheus_finish(struct exposition *exposition, struct buffer *out);

#endif
