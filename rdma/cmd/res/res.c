// SPDX-License-Identifier: GPL-2.0-only
/* rdma resource */
#include "cmd/res/res.h"

#include "cmd/commands.h"
#include "kernel/kinds.h"

/* clang-format off */
#define KIND(word, what, kind, selectors, type)					\
	{ word, .command = &(const struct command){				\
		.help = "list " what, .run = run_listing, .data = &kinds[kind],	\
		.params = (selectors), .records = &(type),			\
		.other_records = raw_records } }
/* clang-format on */

static const struct keyword listings[] = {
	KIND("qp", "queue pairs", KIND_QP, per_port_params, qp_records),
	KIND("cm_id", "connection manager IDs", KIND_CM_ID, per_port_params, cm_id_records),
	KIND("cq", "completion queues", KIND_CQ, per_device_params, cq_records),
	KIND("mr", "memory regions", KIND_MR, per_device_params, mr_records),
	KIND("pd", "protection domains", KIND_PD, per_device_params, pd_records),
	KIND("ctx", "contexts: one for each open of a device", KIND_CTX, per_device_params,
	     ctx_records),
	KIND("srq", "shared receive queues", KIND_SRQ, per_device_params, srq_records),
	KIND("frmr_pools", "pools of fast-registration MRs", KIND_FRMR_POOL, per_device_params,
	     frmr_pool_records),
	{ "counter", .command = &cmd_resource_counter },
	{},
};

/* A lone word that names a device wins over a kind. */
static bool names_device(struct host *host, const struct arguments *arguments,
			 const struct keyword *)
{
	return arguments->count == 1 && !streq(arguments_peek(arguments), "help") &&
	       device_exists(host, arguments_peek(arguments));
}

static const struct command show = {
	.keywords = listings,
	.implied = &cmd_resource_summary,
	.implied_takes = names_device,
};

static const struct keyword settings[] = {
	{ "frmr_pools", .command = &cmd_resource_set_frmr_pools },
	{},
};

static const struct command set = { .keywords = settings };

static const struct keyword keywords[] = {
	{ "show", .command = &show },
	{ "set", .command = &set },
	{ "list", .command = &show, .is_alias = true },
	{},
};

const struct command cmd_resource = {
	.help = "QPs, MRs and other objects, with their owners",
	.keywords = keywords,
	.noun = "resource command",
	.implied = &show,
};
