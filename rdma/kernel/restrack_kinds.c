// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/nldev.h"
#include "kernel/restrack.h"

const struct restrack_kind restrack_qp = {
	.name = "QP",
	.command = RDMA_NLDEV_CMD_RES_QP_GET,
	.raw_command = RDMA_NLDEV_CMD_RES_QP_GET_RAW,
	.table = RDMA_NLDEV_ATTR_RES_QP,
	.id = RDMA_NLDEV_ATTR_RES_LQPN,
	.per_port = true,
};

const struct restrack_kind restrack_cm_id = {
	.name = "CM ID",
	.command = RDMA_NLDEV_CMD_RES_CM_ID_GET,
	.table = RDMA_NLDEV_ATTR_RES_CM_ID,
	.id = RDMA_NLDEV_ATTR_RES_CM_IDN,
	.per_port = true,
};

const struct restrack_kind restrack_cq = {
	.name = "CQ",
	.command = RDMA_NLDEV_CMD_RES_CQ_GET,
	.raw_command = RDMA_NLDEV_CMD_RES_CQ_GET_RAW,
	.table = RDMA_NLDEV_ATTR_RES_CQ,
	.id = RDMA_NLDEV_ATTR_RES_CQN,
};

const struct restrack_kind restrack_mr = {
	.name = "MR",
	.command = RDMA_NLDEV_CMD_RES_MR_GET,
	.raw_command = RDMA_NLDEV_CMD_RES_MR_GET_RAW,
	.table = RDMA_NLDEV_ATTR_RES_MR,
	.id = RDMA_NLDEV_ATTR_RES_MRN,
};

const struct restrack_kind restrack_pd = {
	.name = "PD",
	.command = RDMA_NLDEV_CMD_RES_PD_GET,
	.table = RDMA_NLDEV_ATTR_RES_PD,
	.id = RDMA_NLDEV_ATTR_RES_PDN,
};

const struct restrack_kind restrack_ctx = {
	.name = "context",
	.command = RDMA_NLDEV_CMD_RES_CTX_GET,
	.table = RDMA_NLDEV_ATTR_RES_CTX,
	.id = RDMA_NLDEV_ATTR_RES_CTXN,
};

const struct restrack_kind restrack_srq = {
	.name = "SRQ",
	.command = RDMA_NLDEV_CMD_RES_SRQ_GET,
	.raw_command = RDMA_NLDEV_CMD_RES_SRQ_GET_RAW,
	.table = RDMA_NLDEV_ATTR_RES_SRQ,
	.id = RDMA_NLDEV_ATTR_RES_SRQN,
};

const struct restrack_kind restrack_frmr_pools = {
	.name = "FRMR pool",
	.command = RDMA_NLDEV_CMD_FRMR_POOLS_GET,
	.table = RDMA_NLDEV_ATTR_FRMR_POOLS,
};

const struct restrack_kind restrack_counter = {
	.name = "counter",
	.command = RDMA_NLDEV_CMD_STAT_GET,
	.stat_resource = RDMA_NLDEV_ATTR_RES_QP,
	.table = RDMA_NLDEV_ATTR_STAT_COUNTER,
	.id = RDMA_NLDEV_ATTR_STAT_COUNTER_ID,
	.per_port = true,
};

const struct restrack_kind restrack_mr_statistics = {
	.name = "MR",
	.command = RDMA_NLDEV_CMD_STAT_GET,
	.stat_resource = RDMA_NLDEV_ATTR_RES_MR,
	.table = RDMA_NLDEV_ATTR_RES_MR,
	.id = RDMA_NLDEV_ATTR_RES_MRN,
};

uint64_t restrack_registered_bytes(const struct record *record)
{
	uint64_t length;

	/* An implicit on-demand MR has the length 2^64 - 1, and registers nothing. */
	if (!record_number(record, RDMA_NLDEV_ATTR_RES_MRLEN, &length) || length == UINT64_MAX)
		return 0;
	return length;
}
