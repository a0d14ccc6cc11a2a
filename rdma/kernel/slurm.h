/* SPDX-License-Identifier: GPL-2.0-only */
/* What Slurm's daemons show of a job whose cgroup is not named by its id. */
#ifndef RDMA_KERNEL_SLURM_H
#define RDMA_KERNEL_SLURM_H

/* The id of the job whose cgroup is @path below the directory @top, for one snapshot; or NULL. */
const char *slurm_job_id(const char *top, const char *path);

#endif
