// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/kinds.h"

#include "uapi/rdma/nldev_numbers.h"

#define KIND_ROW(id, cgroup_key, help, ...) [id] = { .key = (cgroup_key), __VA_ARGS__ },

/* clang-format off */
const struct kind_info kinds[KIND_COUNT] = {
	LIMITED_KIND_ROWS(KIND_ROW)
	[KIND_CM_ID] = { LISTED(CM_ID, CM_IDN, "cm_id", "CM ID"), .per_port = true },
	[KIND_COUNTER] = { .noun = "counter", .command = RDMA_NLDEV_CMD_STAT_GET,
			   .stat_resource = RDMA_NLDEV_ATTR_RES_QP, .per_port = true,
			   .table = RDMA_NLDEV_ATTR_STAT_COUNTER, .id = RDMA_NLDEV_ATTR_STAT_COUNTER_ID },
	[KIND_FRMR_POOL] = { .noun = "FRMR pool", .command = RDMA_NLDEV_CMD_FRMR_POOLS_GET,
			     .table = RDMA_NLDEV_ATTR_FRMR_POOLS },
	[KIND_MR_STATISTICS] = { .noun = "MR", .command = RDMA_NLDEV_CMD_STAT_GET,
				 .stat_resource = RDMA_NLDEV_ATTR_RES_MR,
				 .table = RDMA_NLDEV_ATTR_RES_MR, .id = RDMA_NLDEV_ATTR_RES_MRN },
};
/* clang-format on */
