/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Threads and processes, by their ids in our pid namespace. Each file in /proc is read when first
 * needed and once a snapshot. What cannot be read is NULL or false.
 */
#ifndef RDMA_KERNEL_TASK_H
#define RDMA_KERNEL_TASK_H

#include "kernel/host.h"

struct task {
	struct host *host;
	uint32_t id;
	void *names; /* for model/owner.c; freed with the snapshot */

	/* For the functions below. */
	bool has_read_comm, has_read_status, has_read_cgroups, may_lock_all;
	char *comm, *cgroups, *cgroup;
	struct task *process;
	uint32_t uid;
	uint64_t pinned_kib;
};

/* Never NULL, and the same pointer for the same id. */
struct task *task_get(struct host *host, uint32_t id);

const char *task_comm(struct task *task);
/* The leader of its thread group. If there is one, the task's .uid is its real user. */
struct task *task_process(struct task *task);
/* In clock ticks since boot, which tells it from a later task with its id; 0 if unknown. */
uint64_t task_start_time(struct task *task);
/* Its first argument, which a daemon may overwrite, if that matches a shell pattern. To be freed.
 */
char *task_title(struct task *task, const char *pattern);
/* The text of its /proc/ID/cgroup. Known even where /proc hides it, if the cgroups list it. */
const char *task_cgroups(struct task *task);
/* As cgroup_path.h has it. */
const char *task_cgroup(struct task *task);
/* Whether it is still there, be it hidden. */
bool task_may_exist(const struct task *task);

/*
 * The bytes that its process has pinned, and the RLIMIT_MEMLOCK that they count against.
 * False if no limit applies.
 */
bool task_memlock(struct task *task, uint64_t *pinned, uint64_t *limit);

/* "There is no process ID." */
int task_fail_missing(const struct task *task);

#endif
