/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording must ask of a host, beyond what the plain reading commands do. */
#ifndef RDMA_MODEL_REPORT_H
#define RDMA_MODEL_REPORT_H

#include "kernel/host.h"

/* All that a rate may be wanted of, twice and a second apart. */
void report_take_readings(struct host *host);
/* What commands ask only with certain arguments: of each device, cgroup, user and interface. */
void report_ask_the_rest(struct host *host);
/* The kernel's messages about RDMA, or why they cannot be read. */
void report_kernel_log(struct buffer *text);

#endif
