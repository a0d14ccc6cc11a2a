/* SPDX-License-Identifier: GPL-2.0-only */
/* Paths in the cgroup hierarchy that serves RDMA. They start with / at its mount. */
#ifndef RDMA_KERNEL_CGROUP_PATH_H
#define RDMA_KERNEL_CGROUP_PATH_H

#include "kernel/host.h"

struct cgroup_mount {
	char *point;
	char *root; /* what is mounted there, as /proc/PID/cgroup would name it */
	bool is_v1, is_read_only;
	/* If the mount starts above the root of our cgroup namespace: where that is in it. */
	char *namespace_root;
};

/* A cgroup file system's line of a mountinfo file. */
struct mount_entry {
	const char *point, *root, *options;
	bool is_v1, is_read_only;
};

/* False for any other line. @entry points into @line, which it overwrites. */
bool mount_entry_parse(char *line, struct mount_entry *entry);
/* Whether it is a further mount of the hierarchy that cgroup_mount_find() gives. */
bool mount_entry_is_spare(struct host *host, const struct mount_entry *entry);

/* The lines of /proc/self/mountinfo for those. */
int cgroup_read_mounts(struct host *host, struct buffer *mountinfo);

/* A v1 hierarchy with the rdma controller if there is one, or else the v2 hierarchy. */
int cgroup_mount_find(struct host *host, const struct cgroup_mount **mount);
/* Its .point is NULL if there is none. Leaves no message. */
const struct cgroup_mount *cgroup_mount(struct host *host);

static inline bool cgroup_is_v2(struct host *host)
{
	return cgroup_mount(host)->point && !cgroup_mount(host)->is_v1;
}

/* A user's PATH, or a full file system path, as "/" or "/a/b". It need not exist. */
int cgroup_path_parse(struct host *host, const char *text, char **path);

/* The path in the text of a /proc/PID/cgroup; NULL if it lies outside the mount. */
char *cgroup_path_from_proc(struct host *host, const char *text);
/*
 * If this line of such a text is for our hierarchy, as much as is known of the path from the
 * hierarchy's root, to be freed; or else NULL. Sets *@top if that path starts at the mount.
 */
char *cgroup_whole_path(struct host *host, const char *line, const char **top);

#endif
