/* SPDX-License-Identifier: GPL-2.0-only */
/* The one owner lookup: whose is this object? */
#ifndef RDMA_KERNEL_OWNER_H
#define RDMA_KERNEL_OWNER_H

#include "kernel/device.h"
#include "kernel/task.h"

/*
 * The thread that made the object or, once that has exited, a thread that made its PD, its
 * context or another PD in that context. NULL for the kernel's objects, and when none of them
 * is left or visible from our pid namespace.
 */
struct task *owner_thread(const struct record *record);

/* The process of that thread, or NULL. */
struct task *owner_process(const struct record *record);
/* Whether that thread is now in the cgroup @path, or below it. */
bool owner_is_under(const struct record *record, const char *path);

#endif
