// SPDX-License-Identifier: GPL-2.0-only
/* rdma system */
#include "base/error.h"
#include "cmd/commands.h"
#include "cmd/fields.h"

static const char *const netns_modes[] = { "exclusive", "shared", NULL };
static const struct names netns_mode_names = { NAMES(netns_modes), .otherwise = "unknown" };

static int get_or_off(const struct record *record, const struct field *field, struct value *value)
{
	*value = number_value(record_number_or(record, field->attr, 0));
	return 0;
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
	return device_query(NULL, 0, RDMA_NLDEV_CMD_SYS_GET, request_emit, request);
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

enum {
	SET_NETNS,
	SET_PRIVILEGED_QKEY
};

static int run_set(struct request *request)
{
	const struct arg *netns = &request->args[SET_NETNS];
	struct nldev_request message;
	int err;

	nldev_prepare(&message, RDMA_NLDEV_CMD_SYS_SET, NULL, 0);
	if (netns->given)
		mnl_attr_put_u8(&message.header, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, netns->number);
	else
		mnl_attr_put_u8(&message.header, RDMA_NLDEV_SYS_ATTR_PRIVILEGED_QKEY_MODE,
				request->args[SET_PRIVILEGED_QKEY].number);
	err = nldev_set(&message.header, NULL, NULL);
	if (err == -EBUSY)
		return hint(err,
			    "Other network namespaces exist; 'ip netns' and 'lsns -t net' on the host list them. Remove them, or boot with ib_core.netns_mode=%d.",
			    (int)netns->number);
	if (err == -EINVAL && !netns->given)
		return hint(err,
			    "This kernel has no privileged-qkey setting; it came with Linux 6.7.");
	return err;
}

static const struct arg_kind arg_netns_mode = { .parse = arg_parse_exact_choice,
						.choices = netns_modes };

static const struct param set_params[] = {
	[SET_NETNS] = { "netns", &arg_netns_mode,
			"whether every network namespace sees every device", PARAM_ONE_OF },
	[SET_PRIVILEGED_QKEY] = { "privileged-qkey", &arg_exact_on_off,
				  "whether any user may use a controlled Q_Key", PARAM_ONE_OF },
	{},
};

static const struct command set = {
	.help = "change one of them",
	.run = run_set,
	.params = set_params,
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
