/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the kernel tells only to a verbs context. Opening one takes the driver's provider, so this
 * loads libibverbs on first use. Without it, or without access to the device, all is absent.
 */
#ifndef RDMA_KERNEL_VERBS_H
#define RDMA_KERNEL_VERBS_H

#include "kernel/device.h"

/* The most that a device says it can hold; 0 where it does not say. */
struct device_maxima {
	uint64_t pd, cq, qp, srq, mr;
};

struct device_maxima verbs_device_maxima(const struct device *device);
/* The active MTU, in bytes. */
struct value verbs_port_mtu(const struct device *device, uint32_t port);

#endif
