/* SPDX-License-Identifier: GPL-2.0-only */
/* A survey's holdings, added up by owner, beside the limits that apply. */
#ifndef RDMA_MODEL_USAGE_H
#define RDMA_MODEL_USAGE_H

#include "model/survey.h"

enum traffic_source {
	SOURCE_COUNTERS,
	SOURCE_PSN,
	SOURCE_LISTED_PSN, /* nothing rules out further QPs, which no listing has */
	SOURCE_PROBE
};

/* The extras that have a key in the cgroup controller. */
extern const enum kind unlisted_kinds[EXTRA(HELD_OTHER)];

/* What one owner has on one device. It points into the survey's readings. */
struct usage {
	struct owner owner; /* only what the grouping makes common to the row */
	const struct device *device;
	const struct peer *peer; /* in place of the owner, by peer */
	struct value counts[COUNTED_KINDS];
	struct value extras[EXTRA_COUNT]; /* from the probe, less HELD_OTHER */
	struct value other;		  /* objects that are charged, but counted as no kind */
	bool has_unknown_others, may_have_others, has_devx;
	bool lacks_qp_states; /* the probe has counted QPs that nobody has queried */
	uint64_t objects, qps_in_error;
	struct value hca_handle, hca_object; /* of the cgroup that sets the limit */
	struct value rate_max[RATE_KINDS];
	uint64_t fastest_qp; /* as in a holding */

	/* Between the last two readings. Each figure covers all of the row's QPs, or is absent. */
	struct flow flow;
	bool has_lost_counters;
	struct value source;	 /* enum traffic_source, if the flow has traffic */
	struct value unmeasured; /* enum doubt, if it has none though it has QPs */
};

struct usage_table {
	VEC(struct usage *) rows;	/* largest first, unless the query says otherwise */
	struct idmap by_holding, by_qp; /* the latter, by peer */
};

/* If @wanted is set, only the owners for which it is true count. */
struct usage_query {
	enum grouping by;
	bool (*wanted)(const struct owner *owner, const void *context);
	const void *context;
	bool busiest_first;
};

void usage_table_fill(struct usage_table *table, const struct survey *survey,
		      const struct usage_query *query);
/* All zeroes is empty, and so is a table after this. */
void usage_table_clear(struct usage_table *table);

static inline struct usage *usage_of_qp(const struct usage_table *table, const struct qp *qp)
{
	return idmap_get(&table->by_holding, (uintptr_t)qp->holding) ?:
		       idmap_get(&table->by_qp, (uintptr_t)qp);
}

/* The row that has all of the counter's QPs, or NULL if no one row does. */
const struct usage *usage_of_counter(const struct usage_table *table, const struct survey *survey,
				     const struct qp_counter *counter);

/* How to get a better figure for the first row whose traffic is not in bytes; or NULL. */
const char *usage_advice(const struct usage_table *table, const struct survey *survey);

#endif
