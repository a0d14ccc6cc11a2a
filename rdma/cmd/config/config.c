// SPDX-License-Identifier: GPL-2.0-only
/* rdma config */
#include "cmd/config/config.h"

#include <limits.h>

#include "base/error.h"
#include "cmd/commands.h"

const struct arg_kind arg_config_file = { "FILE", arg_parse_name, .max = PATH_MAX };

int config_check_options(const struct request *request)
{
	const struct output_options *output = &request->options->output;

	if (output->format == OUTPUT_TEXT && !output->sort)
		return 0;
	return fail("config prints commands; leave out -j, --table, --columns and --sort.");
}

static const struct keyword keywords[] = {
	{ "save", .command = &config_save },
	{ "apply", .command = &config_apply },
	{},
};

const struct command cmd_config = {
	.help = "save settings, and bring them back after a boot",
	.keywords = keywords,
	.noun = "config command",
};
