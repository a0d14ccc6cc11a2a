/* SPDX-License-Identifier: GPL-2.0-only */
/* Changing a cgroup's limits: all of a request, or none of it. */
#ifndef RDMA_KERNEL_CGROUPFS_CHANGE_H
#define RDMA_KERNEL_CGROUPFS_CHANGE_H

#include "kernel/cgroupfs.h"

struct cgroup_limit {
	char device_name[DEVICE_NAME_MAX + 1];
	enum cgroup_key key;
	uint64_t max; /* CGROUP_UNLIMITED lifts it */
};

/* Start with { .path = path }. */
struct cgroup_change {
	const char *path;
	bool enter; /* also create the cgroup if need be, and move this process into it */
	VEC(struct cgroup_limit) limits;
	VEC(struct cgroup_undo *) undo;
};

/* Refuses a key that the kernel cannot enforce on @device. */
int cgroup_key_check(enum cgroup_key key, const struct device *device);

void cgroup_change_add(struct cgroup_change *change, const char *device_name, enum cgroup_key key,
		       uint64_t max);

/* Check, turn the controller on along the path, and write. On failure nothing stays changed. */
int cgroup_change_apply(struct cgroup_change *change);
/* Take back a change that was applied. Adds to the present error what it could not take back. */
void cgroup_change_undo(struct cgroup_change *change);
void cgroup_change_free(struct cgroup_change *change);

#endif
