/* SPDX-License-Identifier: GPL-2.0-only */
/* How much of our kernel series a host runs. */
#ifndef RDMA_KERNEL_TIER_H
#define RDMA_KERNEL_TIER_H

#include "kernel/device.h"

enum tier {
	TIER_STOCK,
	TIER_MODULES,
	TIER_KERNEL,
	TIER_COUNT
};

extern const char *const tier_names[TIER_COUNT];

/* Any device tells. With NULL this asks for our netlink family, which is slow if there is none. */
enum tier tier_of(const struct device *device);

#endif
