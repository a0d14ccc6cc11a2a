// SPDX-License-Identifier: GPL-2.0-only
/* rdma system */
#include "cmd/commands.h"
#include "kernel/nldev.h"
#include "ops/device.h"
#include "syntax/change_params.h"

static const struct names netns_mode_names = { NAMES(netns_modes), .otherwise = "unknown" };

static struct value get_or_off(const struct record *record, const struct field *field)
{
	return number_value(record_number_or(record, field->attr, 0));
}

static const struct field fields[] = {
	{ "netns", FORMAT_ENUM, "whether every network namespace sees every device",
	  .attr = RDMA_NLDEV_SYS_ATTR_NETNS_MODE, .names = &netns_mode_names },
	{ "privileged-qkey", FORMAT_BOOL, "whether any user may use a controlled Q_Key",
	  .attr = RDMA_NLDEV_SYS_ATTR_PRIVILEGED_QKEY_MODE },
	{ "monitor", FORMAT_BOOL, "whether the kernel sends events",
	  .attr = RDMA_NLDEV_SYS_ATTR_MONITOR_MODE, .get = get_or_off },
	{ "copy-on-fork", FORMAT_BOOL, "whether fork() is safe with registered memory",
	  .attr = RDMA_NLDEV_SYS_ATTR_COPY_ON_FORK, .get = get_or_off },
	{},
};

static const struct record_type system_records = { "system", fields, .unfiltered = true,
						   .trimmed = true };

static int run_show(struct request *request)
{
	struct nldev_request message;

	nldev_prepare_global(&message, RDMA_NLDEV_CMD_SYS_GET, request->host);
	return nldev_get_record(&message, NULL, request_emit, request);
}

static const struct param show_params[] = {
	{ "netns", .help = "accepted for iproute2's sake; the whole line is shown" },
	{ "privileged-qkey", .help = "likewise" },
	{ "monitor", .help = "likewise" },
	{},
};

static const struct command show = {
	.help = "show the settings of the RDMA subsystem",
	.run = run_show,
	.params = show_params,
	.records = &system_records,
};

static int run_set(struct request *request)
{
	const struct arg *args = request->args;

	if (args[SYSTEM_NETNS].given)
		return system_set_netns_mode(request->host, args[SYSTEM_NETNS].number);
	return system_set_privileged_qkey(request->host, args[SYSTEM_PRIVILEGED_QKEY].number);
}

static const struct command set = {
	.help = "change one of them",
	.run = run_set,
	.changes = true,
	.params = system_set_params,
	.help_if_bare = true,
	.no_empty_json = true,
};

static const struct keyword keywords[] = {
	{ "show", .command = &show },
	{ "set", .command = &set },
	{},
};

const struct command cmd_system = {
	.help = "settings of the RDMA subsystem",
	.keywords = keywords,
	.noun = "system command",
	.implied = &show,
};
