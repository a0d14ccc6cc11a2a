/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of rdma cgroup share. */
#ifndef RDMA_CMD_CGROUP_CGROUP_H
#define RDMA_CMD_CGROUP_CGROUP_H

#include "cli/request.h"
#include "kernel/cgroupfs_change.h"

extern const struct command cgroup_show, cgroup_set, cgroup_unset, cgroup_exec;
/* DEV, which may be in another network namespace. */
extern const struct arg_kind arg_any_device;

/* Tell the user, on stderr, what the job held already that the limits of @change do not stop. */
void cgroup_note_holdings(const struct cgroup_change *change);

#endif
