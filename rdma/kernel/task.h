/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Threads and processes, by their ids in our pid namespace. Each file in /proc is read when first
 * needed and once a snapshot. What cannot be read is NULL or false.
 */
#ifndef RDMA_KERNEL_TASK_H
#define RDMA_KERNEL_TASK_H

#include "kernel/file.h"

struct task;

/* Never NULL, and the same pointer for the same id. */
struct task *task_get(uint32_t id);
uint32_t task_id(const struct task *task);

const char *task_comm(struct task *task);
/* The leader of its thread group. */
struct task *task_process(struct task *task);
/* The name of a user, or else the number. */
const char *user_name(uint32_t uid);
/* That of its real user. */
const char *task_user(struct task *task);
bool task_is_run_by(struct task *task, uint32_t uid);
/* Its first argument, which a daemon may overwrite to say what it does. To be freed. */
char *task_title(struct task *task);
/* As cgroup_path.h has it. Known even where /proc hides the task, if the cgroup lists it. */
const char *task_cgroup(struct task *task);
/* As job.h has it. It may be known where the cgroup is not. */
const char *task_job(struct task *task);
/* Whether task_cgroup() is NULL because it could not be learnt, not because the task has exited. */
bool task_is_unread(struct task *task);

/*
 * The bytes that its process has pinned, and the RLIMIT_MEMLOCK that they count against.
 * False if no limit applies.
 */
bool task_memlock(struct task *task, uint64_t *pinned, uint64_t *limit);

#endif
