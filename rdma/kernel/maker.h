/* SPDX-License-Identifier: GPL-2.0-only */
/* Which thread made this object? */
#ifndef RDMA_KERNEL_MAKER_H
#define RDMA_KERNEL_MAKER_H

#include "kernel/task.h"
#include "record/record.h"

/*
 * The thread that made the object or, once that has exited, a thread that made its PD, its
 * context or another PD in that context. NULL for the kernel's objects, and when none of them
 * is left or visible from our pid namespace.
 */
struct task *maker_thread(const struct record *record);

/* The process of that thread, or NULL. */
struct task *maker_process(const struct record *record);

#endif
