// SPDX-License-Identifier: GPL-2.0-only
/* rdma top */
#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "cli/program.h"
#include "cmd/commands.h"
#include "cmd/survey.h"

enum {
	TOP_BY,
	TOP_DEVICES,
	TOP_EXCLUDED
};

static int run_top(struct request *request)
{
	const struct options *options = request->options;
	AUTO_FREE char *by = xasprintf("%" PRIu64, request->args[TOP_BY].number);
	AUTO_FREE char *interval = xasprintf("%" PRIu64, options->interval ?: NSEC_PER_SEC);
	AUTO_FREE char *count = xasprintf("%" PRIu64, options->count);

	if (options->output.format != OUTPUT_TEXT || !isatty(STDIN_FILENO) ||
	    !isatty(STDOUT_FILENO))
		return fail(
			"'rdma top' draws on a terminal. For a script, use 'rdma usage --interval 1' or 'rdma statistic --interval 1'.");
	return program_exec(request,
			    (const char *[]){ "rdma-top", by, interval, count,
					      request->args[TOP_DEVICES].word ?: "",
					      request->args[TOP_EXCLUDED].word ?: "", NULL });
}

static const struct param params[] = {
	[TOP_BY] = { "by", &arg_grouping,
		     .help = "what to add up by at first; process if left out" },
	[TOP_DEVICES] = DEVICES_PARAM,
	[TOP_EXCLUDED] = EXCLUDED_PARAM,
	{},
};

const struct command cmd_top = {
	.help = "ports and jobs with their traffic, full screen",
	.run = run_top,
	.params = params,
	.no_empty_json = true,
	.repeats = true,
};
