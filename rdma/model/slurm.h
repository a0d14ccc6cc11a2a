/* SPDX-License-Identifier: GPL-2.0-only */
/* What Slurm's daemons show of a job whose cgroup is not named by its id. */
#ifndef RDMA_MODEL_SLURM_H
#define RDMA_MODEL_SLURM_H

#include "kernel/host.h"

/* The id of the job whose cgroup is @path below the directory @top, for one snapshot; or NULL. */
const char *slurm_job_id(struct host *host, const char *top, const char *path);

#endif
