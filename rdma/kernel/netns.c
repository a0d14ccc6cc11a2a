// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/netns.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <linux/mount.h>
#include <linux/nsfs.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/idmap.h"

#define OWN_NAMESPACE "/proc/thread-self/ns/net"
#define NAMED_NAMESPACES "/run/netns/"

struct search {
	bool (*adopt)(struct netns *netns, void *context);
	void *context;
	struct idmap seen;
};

/* The kernel shows the settings that are common to all namespaces only in the first. */
bool netns_is_initial(void)
{
	return access("/proc/sys/net/core/netdev_budget", F_OK) == 0;
}

static bool is_new(struct search *search, const char *path)
{
	struct stat status;

	if (stat(path, &status) || idmap_get(&search->seen, status.st_ino))
		return false;
	idmap_put(&search->seen, status.st_ino, search);
	return true;
}

static void offer(struct search *search, const char *path)
{
	int fd = is_new(search, path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	struct netns *netns;
	struct stat status;

	if (fd < 0)
		return;
	if (fstat(fd, &status) || ioctl(fd, NS_GET_NSTYPE) != CLONE_NEWNET) {
		close(fd);
		return;
	}
	netns = xcalloc(1, sizeof(*netns));
	*netns = (struct netns){ fd, status.st_ino, .sysfs = -1 };
	if (starts_with(path, NAMED_NAMESPACES))
		netns->name = xstrdup(path + strlen(NAMED_NAMESPACES));
	else
		netns->name = xasprintf("%" PRIu64, netns->inode);
	if (!search->adopt(netns, search->context))
		netns_close(netns);
}

static void offer_matches(struct search *search, const char *pattern)
{
	glob_t paths;

	if (glob(pattern, GLOB_NOSORT, NULL, &paths))
		return;
	for (size_t i = 0; i < paths.gl_pathc; i++)
		offer(search, paths.gl_pathv[i]);
	globfree(&paths);
}

static void offer_mounts(struct search *search)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;

	if (!mounts)
		return;
	while ((mount = getmntent(mounts)))
		if (streq(mount->mnt_type, "nsfs"))
			offer(search, mount->mnt_dir);
	endmntent(mounts);
}

void netns_each_other(bool (*adopt)(struct netns *netns, void *context), void *context)
{
	struct search search = { adopt, .context = context };

	if (is_new(&search, OWN_NAMESPACE)) {
		offer_matches(&search, NAMED_NAMESPACES "*");
		offer_mounts(&search);
		offer_matches(&search, "/proc/[1-9]*/ns/net");
	}
	idmap_clear(&search.seen, NULL);
}

void netns_close(struct netns *netns)
{
	if (netns->sysfs >= 0)
		close(netns->sysfs);
	close(netns->fd);
	free(netns->name);
	free(netns);
}

int netns_call(const struct netns *netns, int (*function)(void *context), void *context)
{
	int home, result;

	if (!netns)
		return function(context);
	home = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
	if (home < 0)
		return fail_errno(-errno, "Cannot open " OWN_NAMESPACE);
	/* Staying first shows that the way back is open, which it is not from a user namespace. */
	if (setns(home, CLONE_NEWNET) || setns(netns->fd, CLONE_NEWNET)) {
		result = fail_errno(-errno, "Cannot enter the network namespace %s", netns->name);
	} else {
		result = function(context);
		if (setns(home, CLONE_NEWNET))
			abort();
	}
	close(home);
	return result;
}

/* The C libraries of RHEL 9 and Ubuntu 22.04 have no functions for these system calls. */
static int mount_sysfs(UNUSED void *context)
{
	int file_system = (int)syscall(SYS_fsopen, "sysfs", FSOPEN_CLOEXEC), mount = -1;

	if (file_system < 0)
		return -1;
	if (!syscall(SYS_fsconfig, file_system, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		mount = (int)syscall(SYS_fsmount, file_system, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close(file_system);
	return mount;
}

int netns_sysfs(struct netns *netns)
{
	if (netns->sysfs < 0)
		netns->sysfs = netns_call(netns, mount_sysfs, NULL);
	return netns->sysfs < 0 ? -1 : netns->sysfs;
}
