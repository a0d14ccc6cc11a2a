/* SPDX-License-Identifier: GPL-2.0-only */
/* The QPs that an SRQ serves or a counter counts. */
#ifndef RDMA_KERNEL_MEMBERS_H
#define RDMA_KERNEL_MEMBERS_H

#include "kernel/device.h"

/* Replace what @lqpns holds with the QPs of this SRQ or counter. */
int members_read(const struct record *record, struct ranges *lqpns);

/*
 * The SRQ of this QP, absent if it has none. Where the kernel does not say, this inverts the
 * device's SRQ lists, once a snapshot.
 */
struct value members_srq_of(const struct record *qp);

#endif
