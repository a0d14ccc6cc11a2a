// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/fields.h"
#include "cmd/res/res.h"

static const char *const poll_contexts[] = { "SOFTIRQ", "WORKQUEUE", "UNBOUND_WORKQUEUE",
					     "DIRECT" };
static const struct names poll_context_names = { NAMES(poll_contexts), .otherwise = "UNKNOWN" };

static const struct field fields[] = {
	DEV_HEAD,
	{ "cqn", FORMAT_UINT, "number of the CQ", .attr = RDMA_NLDEV_ATTR_RES_CQN },
	{ "cqe", FORMAT_UINT, "entries that it holds", .attr = RDMA_NLDEV_ATTR_RES_CQE },
	{ "users", FORMAT_UINT, "queues that use it", .attr = RDMA_NLDEV_ATTR_RES_USECNT },
	{ "poll-ctx", FORMAT_ENUM, "where the kernel polls it",
	  .attr = RDMA_NLDEV_ATTR_RES_POLL_CTX, .names = &poll_context_names },
	{ "adaptive-moderation", FORMAT_BOOL, "whether it tunes its interrupt rate",
	  .attr = RDMA_NLDEV_ATTR_DEV_DIM },
	{ "ctxn", FORMAT_UINT, "its context", .attr = RDMA_NLDEV_ATTR_RES_CTXN },
	OWNER_FIELDS,
	DRIVER_FIELDS,
	OWNER_DETAILS,
	{},
};

static const char *const first_keys[] = { "users", "poll-ctx", "pid", "cqn", "ctxn", NULL };

const struct record_type cq_records = { "cq", fields, .first_keys = first_keys };
