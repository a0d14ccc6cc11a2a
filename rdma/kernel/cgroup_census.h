/* SPDX-License-Identifier: GPL-2.0-only */
/* The cgroups of tasks that /proc hides, from the lists that the cgroups keep. */
#ifndef RDMA_KERNEL_CGROUP_CENSUS_H
#define RDMA_KERNEL_CGROUP_CENSUS_H

#include <stdint.h>

#include "kernel/host.h"

/* What the thread's /proc/ID/cgroup would say, or NULL. Reads every cgroup, once a snapshot. */
const char *cgroup_census_find(struct host *host, uint32_t id);

#endif
