// SPDX-License-Identifier: GPL-2.0-only
/* Command lines, with spaces between the words. Only help and listings are run. */
#include "base/text.h"
#include "cli/request.h"
#include "complete/complete.h"
#include "host/host.h"

static void run_if_harmless(const struct options *options, struct arguments arguments)
{
	struct request request;
	int err = request_parse(&request, &pretend_host, options, arguments);
	const struct record_type *records = request.command->records;
	bool is_help = request.wants_help;

	request_free(&request);
	host_end_snapshot(&pretend_host);
	if (err || is_help || (records && !records->endless && !options->interval)) {
		run_command(&pretend_host, options, arguments);
		output_check(options->output.format == OUTPUT_JSON && !is_help);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *line = must_allocate(strndup((const char *)data, size));
	/* Completion gives back what was typed, so that must be text for its output to be. */
	bool completes = size % 3 == 0 && text_is_printable(line) && !strstr(line, "-fr");
	VEC(char *) argv = {};
	struct options options;
	struct arguments arguments;
	int argc;

	host_is_patched = size % 2;
	vec_push(&argv, "rdma");
	for (char *rest = line; rest;)
		vec_push(&argv, strsep(&rest, " "));
	argc = (int)argv.count;
	vec_push(&argv, NULL);

	if (completes) {
		run_completion(&pretend_host, argc, argv.items);
		host_end_snapshot(&pretend_host);
		output_check(false);
	} else if (!options_parse(argc, argv.items, &options, &arguments) && !options.version &&
		   !options.from) {
		run_if_harmless(&options, arguments);
	}
	vec_free(&argv);
	return 0;
}
