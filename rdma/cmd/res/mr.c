// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/fields.h"
#include "cmd/res/res.h"

static const struct field fields[] = {
	DEV_HEAD,
	{ "mrn", FORMAT_UINT, "number of the MR", .attr = RDMA_NLDEV_ATTR_RES_MRN },
	{ "rkey", FORMAT_HEX, "remote key; only root sees it", .attr = RDMA_NLDEV_ATTR_RES_RKEY },
	{ "lkey", FORMAT_HEX, "local key; only root sees it", .attr = RDMA_NLDEV_ATTR_RES_LKEY },
	{ "iova", FORMAT_HEX, "address that peers use", .attr = RDMA_NLDEV_ATTR_RES_IOVA },
	{ "mrlen", FORMAT_BYTES, "length in bytes", .attr = RDMA_NLDEV_ATTR_RES_MRLEN },
	{ "pdn", FORMAT_UINT, "its protection domain", .attr = RDMA_NLDEV_ATTR_RES_PDN },
	OWNER_FIELDS,
	DRIVER_FIELDS,
	OWNER_DETAILS,
	{},
};

static const char *const first_keys[] = { "rkey", "lkey", "mrlen", "pid", "mrn", "pdn", NULL };

const struct record_type mr_records = { "mr", fields, .first_keys = first_keys };
