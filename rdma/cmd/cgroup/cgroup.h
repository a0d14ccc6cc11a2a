/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of rdma cgroup share. */
#ifndef RDMA_CMD_CGROUP_CGROUP_H
#define RDMA_CMD_CGROUP_CGROUP_H

#include "cli/command.h"

extern const struct command cgroup_show, cgroup_set, cgroup_unset, cgroup_exec;

#endif
