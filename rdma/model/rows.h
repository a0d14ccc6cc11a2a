/* SPDX-License-Identifier: GPL-2.0-only */
/* Between the files that fill a usage table. */
#ifndef RDMA_MODEL_ROWS_H
#define RDMA_MODEL_ROWS_H

#include "model/usage.h"

/* What goes into a row, with what the grouping leaves of its owner. */
struct member {
	struct owner owner;
	const struct device *device;
	/* One of these, or neither for objects that are only known from a cgroup's charge. */
	const struct holding *holding;
	const struct loss *loss;
	struct value other; /* absent if it is not known, unless .is_never_charged */
	bool is_never_charged;
	bool may_have_others; /* its cgroup has some, whoever their owner is */
	bool is_only_states;  /* the probe has counted the same QPs */
};

struct members {
	struct member *items;
	size_t count, capacity;
};

static inline bool usage_wants(const struct usage_query *query, const struct owner *owner)
{
	return !query->wanted || query->wanted(owner, query->context);
}

/*
 * Give the members, which are all holdings so far, their share of what no listing has.
 * It leaves out the devices that the probe has counted.
 */
void share_unlisted(struct members *members, const struct survey *survey,
		    const struct usage_query *query);

/* Give the table a row for each peer of the QPs whose owners the query wants. */
void group_by_peer(struct usage_table *table, const struct survey *survey,
		   const struct usage_query *query);
int peer_compare(const struct peer *left, const struct peer *right);

/* A row's .unmeasured and .has_lost_counters come in with what its losses imply. */
void add_traffic(struct usage_table *table, const struct survey *survey);

#endif
