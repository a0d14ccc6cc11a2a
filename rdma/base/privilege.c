// SPDX-License-Identifier: GPL-2.0-only
#include "base/privilege.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's PROC_USER_INIT_INO, which is the same on every host. */
#define INITIAL_USER_NAMESPACE 0xeffffffdU

static bool in_initial_user_namespace(void)
{
	struct stat status;

	/* A kernel without user namespaces has no such file. */
	return stat("/proc/self/ns/user", &status) || status.st_ino == INITIAL_USER_NAMESPACE;
}

bool privilege_has(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability) &&
	       in_initial_user_namespace();
}

const char *privilege_remedy(void)
{
	if (!in_initial_user_namespace())
		return "rights within a user namespace do not count, so run it outside this one";
	if (geteuid())
		return "run it as root";
	return "grant that to this container or service, or run it outside";
}
