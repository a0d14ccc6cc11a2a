// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "cmd/fields.h"
#include "cmd/res/res.h"
#include "kernel/members.h"
#include "kernel/restrack.h"
#include "model/value_names.h"
#include "uapi/rdma/rdma_ext.h"

static const char *const migration_states[] = { "MIGRATED", "REARM", "ARMED" };

static const struct names migration_names = { NAMES(migration_states), .otherwise = "UNKNOWN" };

static struct value get_subtype(const struct record *record, const struct field *field)
{
	if (record_number_or(record, RDMA_NLDEV_ATTR_RES_TYPE, 0) != QP_TYPE_DRIVER)
		return (struct value){};
	return record_get_any(record, field);
}

/* An SRQ that a stock kernel cannot list must not break -d for QPs, which works in iproute2. */
static struct value get_srqn(const struct record *record, const struct field *)
{
	struct value srqn = members_srq_of(record);

	return srqn.err == -EMSGSIZE || srqn.err == -EOPNOTSUPP ? (struct value){} : srqn;
}

static int match_srqn(const struct record *record, const struct filter_term *term)
{
	struct value srqn = members_srq_of(record);

	return srqn.err ?: srqn.present && ranges_contain(&term->numbers, srqn.number);
}

static const struct field fields[] = {
	LINK_HEAD,
	{ "lqpn", FORMAT_UINT, "number of the QP", .attr = RDMA_NLDEV_ATTR_RES_LQPN },
	{ "rqpn", FORMAT_UINT, "number of its peer", .attr = RDMA_NLDEV_ATTR_RES_RQPN },
	{ "type", FORMAT_ENUM, "transport", .attr = RDMA_NLDEV_ATTR_RES_TYPE,
	  .names = &qp_type_names },
	{ "subtype", FORMAT_STRING, "the driver's name for type DRIVER",
	  .attr = RDMA_NLDEV_ATTR_RES_SUBTYPE, .get = get_subtype },
	{ "state", FORMAT_ENUM, "state", .attr = RDMA_NLDEV_ATTR_RES_STATE,
	  .names = &qp_state_names },
	{ "rq-psn", FORMAT_UINT, "packet sequence number for receiving",
	  .attr = RDMA_NLDEV_ATTR_RES_RQ_PSN },
	{ "sq-psn", FORMAT_UINT, "packet sequence number for sending",
	  .attr = RDMA_NLDEV_ATTR_RES_SQ_PSN },
	{ "path-mig-state", FORMAT_ENUM, "path migration state",
	  .attr = RDMA_NLDEV_ATTR_RES_PATH_MIG_STATE, .names = &migration_names },
	{ "pdn", FORMAT_UINT, "its protection domain", .attr = RDMA_NLDEV_ATTR_RES_PDN },
	OWNER_FIELDS,
	DRIVER_FIELDS,
	{ "srqn", FORMAT_UINT, "its shared receive queue", .get = get_srqn, .match = match_srqn,
	  .detail = 1 },
	{ "rate", FORMAT_RATE, "the lowest rate cap that applies to it",
	  .key = RDMA_EXT_KEY_PACE_RATE, .detail = 1 },
	OWNER_DETAILS,
	{},
};

static const char *const first_keys[] = {
	"lqpn", "rqpn", "pid", "sq-psn", "rq-psn", "type", "path-mig-state", "state", "pdn", NULL,
};

const struct record_type qp_records = { "qp", fields, .first_keys = first_keys };
