// SPDX-License-Identifier: GPL-2.0-only
#include "cli/program.h"

#include <unistd.h>

#include "base/error.h"

/* From the folder that holds "rdma": in the build tree, and once installed. */
static const char *const places[] = { "", "../libexec/rdma-tool/" };

int program_exec(const struct request *request, const char *const *argv)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
	int err = -ENOENT;

	if (!self)
		return fail_errno(-errno, "Cannot find %s without /proc/self/exe", argv[0]);
	if (request->options->batch)
		return fail(
			"This command never ends, so it cannot be in a batch; run it by itself.");
	*basename(self) = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(places) && err == -ENOENT; i++) {
		AUTO_FREE char *path = xasprintf("%s%s%s", self, places[i], argv[0]);

		execv(path, (char *const *)argv);
		err = -errno;
	}
	return hint(fail_errno(err, "Cannot run %s", argv[0]),
		    "It belongs in %s%s; install rdma-tool again.", self, places[1]);
}
