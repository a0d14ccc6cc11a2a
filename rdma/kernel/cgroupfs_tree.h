/* SPDX-License-Identifier: GPL-2.0-only */
/* The shape of the cgroup tree: what exists, where the controller is on, and where it can be. */
#ifndef RDMA_KERNEL_CGROUPFS_TREE_H
#define RDMA_KERNEL_CGROUPFS_TREE_H

#include "base/vec.h"

#define CGROUP_SUBTREE_CONTROL "cgroup.subtree_control"
#define CGROUP_PROCS "cgroup.procs"

/* "/", "/a", "/a/b": the cgroups from the top of the mount down to one. */
struct cgroup_lineage {
	char **items;
	size_t count, capacity;
};

struct cgroup_lineage cgroup_lineage_of(const char *path);
void cgroup_lineage_free(struct cgroup_lineage *lineage);

/* With "" for @file, whether the cgroup exists. */
bool cgroup_has_file(const char *path, const char *file);
/* Whether it is known to have no process, in it or below it. */
bool cgroup_is_empty(const char *path);
/* Fails, with the remedy, if the file is there and this user may not write to it. */
int cgroup_check_writable(const char *path, const char *file);
/* In one write, as cgroup files need. Gives a negative errno and no message. */
int cgroup_write(const char *path, const char *file, const char *text);
/* The message for such an error. */
int cgroup_fail_write(int err, const char *path, const char *file);

/* Fails if the controller cannot be used anywhere in the mount. */
int cgroup_check_offered(void);
/* Whether the children of @path have the controller; always so in a v1 hierarchy. */
bool cgroup_passes_controller(const char *path);

/*
 * Whether the controller can be turned on for @path, which need not exist yet. With @leaving,
 * this process will be out of the way by then.
 */
int cgroup_check_controller(const char *path, bool leaving);

#endif
