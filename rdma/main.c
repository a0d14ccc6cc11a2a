// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "cli/command.h"
#include "cli/request.h"
#include "complete/complete.h"
#include "kernel/recording_file.h"
#include "output/stdout.h"

int main(int argc, char **argv)
{
	CLEANUP(recording_close) struct host host = { .root = "" };
	AUTO_FREE char **typed = xmemdup(argv, (argc + 1) * sizeof(*argv));
	struct options options;
	struct arguments arguments;

	/* Not commands, so that help, abbreviations and batch files know nothing of them. */
	if (argc > 2 && streq(argv[1], "__complete"))
		return run_completion(&host, argc - 1, argv + 1);
	if (argc == 2 && streq(argv[1], "__schema"))
		return print_schema();

	if (options_parse(argc, argv, &options, &arguments)) {
		print_error();
		help_print(&cmd_root, "rdma");
		stdout_flush();
		return EXIT_FAILURE;
	}
	if (options.version) {
		buffer_printf(&stdout_buffer, "%s utility, rdma-tool-%s\n",
			      program_invocation_short_name, RDMA_VERSION);
		return stdout_finish();
	}
	options.typed = typed;
	if (options.from && recording_open(&host, options.from))
		return print_error();
	return options.batch && !options.help ? run_batch(&host, &options) :
						run_command(&host, &options, arguments);
}
