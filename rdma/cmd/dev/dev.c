// SPDX-License-Identifier: GPL-2.0-only
/* rdma dev */
#include "cmd/dev/dev.h"
#include "cmd/commands.h"

static const struct keyword keywords[] = {
	{ "add", .command = &dev_add },	  { "delete", .command = &dev_delete },
	{ "show", .command = &dev_show }, { "list", .command = &dev_show, .is_alias = true },
	{ "set", .command = &dev_set },	  {},
};

const struct command cmd_dev = {
	.help = "devices: show, rename, move between namespaces",
	.keywords = keywords,
	.noun = "dev command",
	.implied = &dev_show,
};
