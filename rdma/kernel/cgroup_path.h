/* SPDX-License-Identifier: GPL-2.0-only */
/* Paths in the cgroup hierarchy that serves RDMA. They start with / at its mount. */
#ifndef RDMA_KERNEL_CGROUP_PATH_H
#define RDMA_KERNEL_CGROUP_PATH_H

#include "base/path.h"
#include "base/util.h"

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
bool mount_entry_is_spare(const struct mount_entry *entry);

/* A v1 hierarchy with the rdma controller if there is one, or else the v2 hierarchy. */
int cgroup_mount_find(const struct cgroup_mount **mount);
/* The same from the text of a mountinfo file, which it overwrites. @mount starts as zeroes. */
void cgroup_mount_parse(char *mountinfo, struct cgroup_mount *mount);

/* A user's PATH, or a full file system path, as "/" or "/a/b". It need not exist. */
int cgroup_path_parse(const char *text, char **path);

/* The path in the text of a /proc/PID/cgroup; NULL if it lies outside the mount. */
char *cgroup_path_from_proc(const char *text);
/*
 * If this line of such a text is for our hierarchy, as much as is known of the path from the
 * hierarchy's root, to be freed; or else NULL. Sets *@top if that path starts at the mount.
 */
char *cgroup_whole_path(const char *line, const char **top);

#endif
