// SPDX-License-Identifier: GPL-2.0-only
/* rdma link */
#include "cmd/link/link.h"
#include "cmd/commands.h"

static const struct keyword keywords[] = {
	{ "add", .command = &link_add },
	{ "delete", .command = &link_delete },
	{ "show", .command = &link_show },
	{ "list", .command = &link_show, .is_alias = true },
	{},
};

const struct command cmd_link = {
	.help = "ports, and soft RoCE and iWARP devices",
	.keywords = keywords,
	.noun = "link command",
	.implied = &link_show,
};
