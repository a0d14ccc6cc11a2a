// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/fields.h"
#include "cmd/res/res.h"
#include "uapi/rdma/rdma_ext.h"

static const char *const types[] = { "BASIC", "XRC", "TM" };
static const struct names type_names = { NAMES(types), .otherwise = "UNKNOWN" };

/* Unlike a counter, an SRQ that has none leaves the field out. */
static struct value get_lqpns(const struct record *record, const struct field *field)
{
	struct value lqpns = get_members(record, field);

	lqpns.present = lqpns.count;
	return lqpns;
}

static const struct field fields[] = {
	DEV_HEAD,
	{ "srqn", FORMAT_UINT, "number of the SRQ", .attr = RDMA_NLDEV_ATTR_RES_SRQN },
	{ "type", FORMAT_ENUM, "kind of SRQ", .attr = RDMA_NLDEV_ATTR_RES_TYPE,
	  .names = &type_names },
	{ "lqpn", FORMAT_RANGES, "the QPs that it serves", .get = get_lqpns,
	  .flags = FIELD_NARROWED },
	{ "pdn", FORMAT_UINT, "its protection domain", .attr = RDMA_NLDEV_ATTR_RES_PDN },
	{ "cqn", FORMAT_UINT, "its CQ, for XRC and tag matching", .attr = RDMA_NLDEV_ATTR_RES_CQN },
	OWNER_FIELDS,
	DRIVER_FIELDS,
	{ "max-wr", FORMAT_UINT, "receive requests that it can hold", .key = RDMA_EXT_KEY_MAX_WR,
	  .detail = 1 },
	{ "max-sge", FORMAT_UINT, "buffers in one request", .key = RDMA_EXT_KEY_MAX_SGE,
	  .detail = 1 },
	{ "limit", FORMAT_UINT, "level below which it raises its event; 0 if not armed",
	  .key = RDMA_EXT_KEY_LIMIT, .detail = 1 },
	{ "users", FORMAT_UINT, "number of QPs that use it", .key = RDMA_EXT_KEY_USERS,
	  .detail = 1 },
	OWNER_DETAILS,
	{},
};

static const char *const first_keys[] = { "pid", "srqn", "type", "pdn", "cqn", "lqpn", NULL };

const struct record_type srq_records = { "srq", fields, .first_keys = first_keys };
