/* SPDX-License-Identifier: GPL-2.0-only */
/* The job that a cgroup path stands for. */
#ifndef RDMA_KERNEL_JOB_H
#define RDMA_KERNEL_JOB_H

/* slurm:ID, pod:UID, docker:ID, podman:ID or systemd:UNIT, to be freed; or NULL. */
char *job_from_cgroup(const char *path);

/* The same from the text of a /proc/PID/cgroup, which may list several hierarchies. */
char *job_from_proc(const char *text);

#endif
