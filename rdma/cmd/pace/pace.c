// SPDX-License-Identifier: GPL-2.0-only
/* rdma pace */
#include "cmd/pace/pace.h"

#include "cmd/commands.h"

const struct arg_kind arg_pace_index = { "N", arg_parse_number, .min = 1, .max = UINT16_MAX };

static const struct keyword keywords[] = {
	{ "show", .command = &pace_show_command },
	{ "list", .command = &pace_show_command, .is_alias = true },
	{ "alloc", .command = &pace_alloc_command },
	{ "set", .command = &pace_set_command },
	{ "bind", .command = &pace_bind_command },
	{ "unbind", .command = &pace_unbind_command },
	{ "free", .command = &pace_free_command },
	{},
};

const struct command cmd_pace = {
	.help = "cap the send rate of QPs, processes and cgroups",
	.keywords = keywords,
	.noun = "pace command",
	.implied = &pace_show_command,
	.implied_takes = takes_other_arguments,
};
