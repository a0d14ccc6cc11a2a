// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/fields.h"
#include "cmd/res/res.h"

static const struct field fields[] = {
	DEV_HEAD,
	{ "pdn", FORMAT_UINT, "number of the PD", .attr = RDMA_NLDEV_ATTR_RES_PDN },
	{ "local_dma_lkey", FORMAT_HEX, "key for local DMA; only root sees it",
	  .attr = RDMA_NLDEV_ATTR_RES_LOCAL_DMA_LKEY },
	{ "users", FORMAT_UINT, "objects in it", .attr = RDMA_NLDEV_ATTR_RES_USECNT },
	{ "unsafe_global_rkey", FORMAT_HEX, "remote key to all memory; only root sees it",
	  .attr = RDMA_NLDEV_ATTR_RES_UNSAFE_GLOBAL_RKEY },
	{ "ctxn", FORMAT_UINT, "its context", .attr = RDMA_NLDEV_ATTR_RES_CTXN },
	OWNER_FIELDS,
	DRIVER_FIELDS,
	OWNER_DETAILS,
	{},
};

static const char *const first_keys[] = { "users", "pid", "ctxn", "pdn", NULL };

const struct record_type pd_records = { "pd", fields, .first_keys = first_keys };
