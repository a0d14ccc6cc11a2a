/* SPDX-License-Identifier: GPL-2.0-only */
/* What this process may do, so that advice asks only for rights that it lacks. */
#ifndef RDMA_BASE_PRIVILEGE_H
#define RDMA_BASE_PRIVILEGE_H

#include <linux/capability.h>
#include <stdbool.h>

/* Whether it has @capability in the initial user namespace, where the RDMA core looks for it. */
bool privilege_has(int capability);

/* How to come by a capability that it lacks, as the end of a sentence: "run it as root". */
const char *privilege_remedy(void);

#endif
