// SPDX-License-Identifier: GPL-2.0-only
#include "cli/batch.h"

#include "cli/request.h"
#include "cli/script.h"
#include "output/stdout.h"

static int run_next_line(struct script *script, const struct options *options)
{
	struct words words;

	if (script_next(script, &words)) {
		print_error();
		return EXIT_FAILURE;
	}
	return words.count ? run_command(options, words) : EXIT_SUCCESS;
}

int run_batch(const struct options *options)
{
	CLEANUP(script_close) struct script script;
	int status = EXIT_SUCCESS;

	if (script_open(&script, options->batch)) {
		print_error();
		return EXIT_FAILURE;
	}
	while (!script.ended && !stdout_is_broken() && (status == EXIT_SUCCESS || options->force)) {
		if (run_next_line(&script, options) != EXIT_SUCCESS) {
			print_notice("Command failed %s:%lu", script.name, script.line_number);
			status = EXIT_FAILURE;
		}
	}
	return status;
}
