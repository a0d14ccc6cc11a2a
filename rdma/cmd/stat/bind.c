// SPDX-License-Identifier: GPL-2.0-only
/* Binding QPs to counters by hand. */
#include "base/error.h"
#include "cmd/stat/stat.h"
#include "kernel/members.h"
#include "kernel/nldev.h"
#include "kernel/restrack.h"

enum {
	ARG_LINK,
	ARG_LQPN,
	ARG_CNTN
};

static int send_binding(const struct arg *args, unsigned int command, uint32_t lqpn)
{
	struct nldev_request message;
	struct nlmsghdr *header = prepare_qp_counters(&message, command, &args[ARG_LINK].link);

	mnl_attr_put_u32(header, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_MANUAL);
	mnl_attr_put_u32(header, RDMA_NLDEV_ATTR_RES_LQPN, lqpn);
	if (args[ARG_CNTN].given)
		mnl_attr_put_u32(header, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, args[ARG_CNTN].number);
	return nldev_set(header, NULL, NULL);
}

static int run_bind(struct request *request)
{
	const struct arg *args = request->args;
	int err = send_binding(args, RDMA_NLDEV_CMD_STAT_SET, args[ARG_LQPN].number);

	/* A stock kernel says this for every failure to make a counter. */
	if (err == -ENOMEM)
		return hint(err, "The driver of %s has no QP counters, or QP %s is bound already.",
			    args[ARG_LINK].link.device->name, args[ARG_LQPN].word);
	return err;
}

static const struct param bind_params[] = {
	[ARG_LINK] = { "link", &arg_port, "the port of the QP", PARAM_REQUIRED },
	[ARG_LQPN] = { "lqpn", &arg_u32, "the QP to count", PARAM_REQUIRED },
	[ARG_CNTN] = { "cntn", &arg_u32, .help = "the counter to join; a new one without this" },
	{},
};

const struct command cmd_statistic_qp_bind = {
	.help = "bind a QP to a counter",
	.run = run_bind,
	.params = bind_params,
	.help_if_bare = true,
};

static int take_members(const struct record *record, void *lqpns)
{
	return members_read(record, lqpns);
}

static int run_unbind(struct request *request)
{
	CLEANUP(ranges_free) struct ranges lqpns = {};
	const struct arg *args = request->args;
	struct restrack_query query = {
		.kind = &restrack_counter,
		.link = args[ARG_LINK].link,
		.handler = take_members,
		.context = &lqpns,
	};
	int err;

	if (args[ARG_LQPN].given)
		return send_binding(args, RDMA_NLDEV_CMD_STAT_DEL, args[ARG_LQPN].number);
	err = restrack_get(&query, args[ARG_CNTN].number);
	vec_for_each(range, &lqpns)
		for (uint64_t lqpn = range->first; lqpn <= range->last && !err; lqpn++)
			err = send_binding(args, RDMA_NLDEV_CMD_STAT_DEL, lqpn);
	return err;
}

static const struct param unbind_params[] = {
	[ARG_LINK] = { "link", &arg_port, "the port of the counter", PARAM_REQUIRED },
	[ARG_LQPN] = { "lqpn", &arg_u32, .help = "the QP to take off it; all without this" },
	[ARG_CNTN] = { "cntn", &arg_u32, "the counter", PARAM_REQUIRED },
	{},
};

const struct command cmd_statistic_qp_unbind = {
	.help = "take QPs off a counter",
	.run = run_unbind,
	.params = unbind_params,
	.help_if_bare = true,
};
