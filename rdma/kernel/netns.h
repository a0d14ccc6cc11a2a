/* SPDX-License-Identifier: GPL-2.0-only */
/* Other network namespaces. In exclusive mode each has devices that no other sees. */
#ifndef RDMA_KERNEL_NETNS_H
#define RDMA_KERNEL_NETNS_H

#include "base/util.h"

/* While one is open its namespace cannot end, and so cannot give its devices back to the host. */
struct netns {
	int fd;
	uint64_t inode;
	char *name; /* as "ip netns" has it, or else the inode number, as "lsns" has it */
	int sysfs;  /* -1 until netns_sysfs() has mounted it */
};

/* Whether this process is in the network namespace that the host booted with. */
bool netns_is_initial(void);

/*
 * Hand over, once each, the other namespaces that this process may open and that are mounted or
 * have a process. @adopt says whether it keeps one; it must then call netns_close().
 */
void netns_each_other(bool (*adopt)(struct netns *netns, void *context), void *context);
void netns_close(struct netns *netns);

/*
 * Call @function with this thread in @netns, or with NULL where it is. A socket stays in the
 * namespace that it was made in. Gives the function's result, or an error.
 */
int netns_call(const struct netns *netns, int (*function)(void *context), void *context);

/* A descriptor of the top of the namespace's sysfs, or -1. It is mounted where nobody sees it. */
int netns_sysfs(struct netns *netns);

#endif
