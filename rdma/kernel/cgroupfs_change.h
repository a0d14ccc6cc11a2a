/* SPDX-License-Identifier: GPL-2.0-only */
/* Changing a cgroup's limits: all of a request, or none of it. */
#ifndef RDMA_KERNEL_CGROUPFS_CHANGE_H
#define RDMA_KERNEL_CGROUPFS_CHANGE_H

#include "kernel/cgroupfs.h"

struct cgroup_limit {
	enum cgroup_key key;
	uint64_t max; /* CGROUP_UNLIMITED lifts it */
};

/* Start with { .path = path }. */
struct cgroup_change {
	const char *path;
	const struct device *device; /* NULL for each one, in whichever network namespace */
	bool enter; /* also create the cgroup if need be, and move this process into it */
	VEC(struct cgroup_limit) limits;

	/* For undoing it. */
	VEC(char *) created;		    /* parents first */
	char *origin;			    /* the cgroup that this process has left */
	VEC(struct cgroup_account) written; /* as they were; only device and limits are valid */
};

/* Refuses a key that the kernel cannot enforce. @device may be NULL. */
int cgroup_key_check(enum cgroup_key key, const struct device *device);

static inline bool cgroup_change_covers(const struct cgroup_change *change,
					const struct cgroup_account *account)
{
	return streq(account->path, change->path) &&
	       (!change->device || cgroup_account_is_for(account, change->device));
}

/* Check, turn the controller on along the path, and write. A failure is undone. */
int cgroup_change_apply(struct cgroup_change *change);
/*
 * Take back a change that was applied, but nothing that somebody else has set since. The controller
 * stays on, because turning it off erases every limit below. Adds to the present error what it
 * could not take back.
 */
void cgroup_change_undo(struct cgroup_change *change);
void cgroup_change_free(struct cgroup_change *change);

#endif
