// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/caller.h"

#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's PROC_USER_INIT_INO, which is the same on every host. */
#define INITIAL_USER_NAMESPACE 0xeffffffdU

static int describe_self(const void *, struct buffer *answer)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
	struct caller self = { .pid = getpid(), .uid = geteuid() };
	struct rlimit limit;
	struct stat status;

	/* A kernel without user namespaces has no such file. */
	self.is_in_user_namespace =
		!stat("/proc/self/ns/user", &status) && status.st_ino != INITIAL_USER_NAMESPACE;
	if (!self.is_in_user_namespace && !syscall(SYS_capget, &header, sets))
		self.capabilities = (uint64_t)sets[1].effective << 32 | sets[0].effective;
	self.memlock = getrlimit(RLIMIT_MEMLOCK, &limit) ? UINT64_MAX : limit.rlim_cur;
	buffer_add(answer, &self, sizeof(self));
	return 0;
}

struct caller caller_of(struct host *host)
{
	CLEANUP(buffer_free) struct buffer answer = {};
	struct caller caller;

	host_ask(host, &answer, describe_self, NULL, "caller");
	answer_take(&answer, &caller);
	return caller;
}

const char *caller_remedy(struct host *host)
{
	struct caller caller = caller_of(host);

	if (caller.is_in_user_namespace)
		return "rights within a user namespace do not count, so run it outside this one";
	return caller.uid ? "run it as root" :
			    "grant that to this container or service, or run it outside";
}
