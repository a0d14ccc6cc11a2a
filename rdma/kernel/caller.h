/* SPDX-License-Identifier: GPL-2.0-only */
/* The process that reads the host, so that advice asks only for rights that it lacks. */
#ifndef RDMA_KERNEL_CALLER_H
#define RDMA_KERNEL_CALLER_H

#include "kernel/host.h"

struct caller {
	uint64_t capabilities; /* in the initial user namespace, where the RDMA core looks */
	uint64_t memlock;      /* its RLIMIT_MEMLOCK */
	uint64_t pid, uid, is_in_user_namespace;
};

struct caller caller_of(struct host *host);

static inline bool caller_has(struct host *host, int capability)
{
	return caller_of(host).capabilities >> capability & 1;
}

/* How to come by a capability that it lacks, as the end of a sentence: "run it as root". */
const char *caller_remedy(struct host *host);

#endif
