/* SPDX-License-Identifier: GPL-2.0-only */
/* Binding many QPs to one counter. The kernel takes them one by one, so a failure is undone. */
#ifndef RDMA_CMD_STAT_BINDING_H
#define RDMA_CMD_STAT_BINDING_H

#include "kernel/counters.h"
#include "record/filter.h"

enum skip_reason {
	SKIP_ALREADY_BOUND,
	SKIP_NO_PORT,
	SKIP_OTHER_PORT,
	SKIP_GONE,
	SKIP_REASONS
};

/* Start with the first two members, and free @bound afterwards. */
struct binding {
	struct selection link;
	uint64_t cntn; /* COUNTER_NONE until the first QP has made one */
	struct ranges bound;
	uint64_t skipped[SKIP_REASONS];
};

/* All of @lqpns, or none. */
int binding_add_list(struct binding *binding, const struct ranges *lqpns);
/* The QPs of the device that match @owner, less those that there is a reason to skip. */
int binding_add_owned(struct binding *binding, const struct filter *owner);

#endif
