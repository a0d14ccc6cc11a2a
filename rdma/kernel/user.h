/* SPDX-License-Identifier: GPL-2.0-only */
/* The accounts of the host. */
#ifndef RDMA_KERNEL_USER_H
#define RDMA_KERNEL_USER_H

#include "kernel/host.h"

/* Its name, or else the number. Valid until the snapshot ends. */
const char *user_name(struct host *host, uint32_t uid);
/* By name or number. A number needs no account: the users of containers often have none. */
int user_find(struct host *host, const char *name, uint64_t *uid);

#endif
