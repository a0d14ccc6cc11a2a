/* SPDX-License-Identifier: GPL-2.0-only */
/* Searches of a cgroup hierarchy. What cannot be read is passed over. */
#ifndef RDMA_KERNEL_CGROUP_WALK_H
#define RDMA_KERNEL_CGROUP_WALK_H

#include "kernel/host.h"

/* @path starts at the directory @top. Gives whether to visit its children. */
typedef bool cgroup_visitor(struct host *host, const char *top, const char *path, void *context);

/* From "/" down. */
void cgroup_walk(struct host *host, const char *top, cgroup_visitor *visit, void *context);

struct task_ids {
	uint32_t *items;
	size_t count, capacity;
};

/* What @file of a cgroup lists, such as cgroup.procs, in our pid namespace. Needs vec_free(). */
struct task_ids cgroup_task_ids(struct host *host, const char *top, const char *path,
				const char *file);

/* What the thread's /proc/ID/cgroup would say, or NULL. Reads every cgroup, once a snapshot. */
const char *cgroup_census_find(struct host *host, uint32_t id);

#endif
