/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes to what a port counts. */
#ifndef RDMA_OPS_COUNTERS_H
#define RDMA_OPS_COUNTERS_H

#include "kernel/device.h"

/* With NULL for @with_optional the kernel decides, as one before Linux 6.15 must. */
int counters_set_mode(const struct selection *link, unsigned int mask, const bool *with_optional);
/* Those in @names, between commas, go on and the rest go off. It may be NULL. */
int counters_set_optional(const struct selection *link, const char *names);

#endif
