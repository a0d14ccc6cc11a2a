/* SPDX-License-Identifier: GPL-2.0-only */
/* Binding many QPs to one counter. The kernel takes them one by one, so a failure is undone. */
#ifndef RDMA_OPS_COUNTER_BINDING_H
#define RDMA_OPS_COUNTER_BINDING_H

#include "kernel/device.h"
#include "record/filter.h"

enum skip_reason {
	SKIP_ALREADY_BOUND,
	SKIP_NO_PORT,
	SKIP_OTHER_PORT,
	SKIP_GONE,
	SKIP_REASONS
};

/* Start with the first two members, and free @bound afterwards. */
struct counter_binding {
	struct selection link;
	uint64_t cntn; /* COUNTER_NONE until the first QP has made one */
	struct ranges bound;
	uint64_t skipped[SKIP_REASONS];
};

/* All of @lqpns, or none. */
int counter_bind_list(struct counter_binding *binding, const struct ranges *lqpns);
/* The QPs of the device that match @owner, less those that there is a reason to skip. */
int counter_bind_owned(struct counter_binding *binding, const struct filter *owner);

#endif
