/* SPDX-License-Identifier: GPL-2.0-only */
/* Paths in the cgroup hierarchy that serves RDMA. They start with / at its mount. */
#ifndef RDMA_KERNEL_CGROUP_PATH_H
#define RDMA_KERNEL_CGROUP_PATH_H

#include "base/path.h"
#include "base/util.h"

struct cgroup_mount {
	char *point;
	char *root; /* what is mounted there, as /proc/PID/cgroup would name it */
	bool is_v1;
};

/* A v1 hierarchy with the rdma controller if there is one, or else the v2 hierarchy. */
int cgroup_mount_find(const struct cgroup_mount **mount);
/* The same from the text of a mountinfo file, which it overwrites. @mount starts as zeroes. */
void cgroup_mount_parse(char *mountinfo, struct cgroup_mount *mount);

/* A user's PATH, or a full file system path, as "/" or "/a/b". It need not exist. */
int cgroup_path_parse(const char *text, char **path);

/* The path in the text of a /proc/PID/cgroup; NULL if it lies outside the mount. */
char *cgroup_path_from_proc(const char *text);

#endif
