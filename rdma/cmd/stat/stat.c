// SPDX-License-Identifier: GPL-2.0-only
/* rdma statistic */
#include "cmd/stat/stat.h"

#include "cmd/commands.h"

const struct param bare_link_params[] = {
	{ .kind = &arg_link, .help = "only this device or port" },
	{},
};

const struct param optional_link_params[] = {
	{ "link", &arg_link, "only this device or port", PARAM_VALUE_OPTIONAL },
	{},
};

static const struct keyword show_keywords[] = {
	{ "link", .command = &cmd_statistic_link },
	{ "mr", .command = &cmd_statistic_mr, .is_alias = true },
	{},
};

static const struct command show = { .keywords = show_keywords, .implied = &cmd_statistic_link };

static const struct keyword qp_keywords[] = {
	{ "show", .command = &cmd_statistic_qp_show },
	{ "list", .command = &cmd_statistic_qp_show, .is_alias = true },
	{ "mode", .command = &cmd_statistic_qp_mode },
	{ "set", .command = &cmd_statistic_qp_set },
	{ "bind", .command = &cmd_statistic_qp_bind },
	{ "unbind", .command = &cmd_statistic_qp_unbind },
	{ "describe", .command = &cmd_statistic_qp_describe },
	{ "create", .command = &cmd_statistic_qp_create },
	{ "destroy", .command = &cmd_statistic_qp_destroy },
	{},
};

static const struct command qp = { .keywords = qp_keywords, .implied = &cmd_statistic_qp_show };

static const struct keyword mode_keywords[] = {
	{ "link", .command = &cmd_statistic_mode },
	{ "show", .command = &cmd_statistic_mode, .is_alias = true },
	{ "supported", .command = &cmd_statistic_mode_supported },
	{},
};

static const struct command mode = { .keywords = mode_keywords, .implied = &cmd_statistic_mode };

static const struct keyword keywords[] = {
	{ "show", .command = &show },
	{ "list", .command = &show, .is_alias = true },
	{ "qp", .command = &qp },
	{ "mr", .command = &cmd_statistic_mr },
	{ "mode", .command = &mode },
	{ "set", .command = &cmd_statistic_set },
	{ "unset", .command = &cmd_statistic_unset },
	{},
};

const struct command cmd_statistic = {
	.help = "counters of ports, QPs and MRs",
	.keywords = keywords,
	.noun = "statistic command",
	.implied = &show,
};
