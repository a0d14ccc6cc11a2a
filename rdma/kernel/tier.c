// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/tier.h"

#include "kernel/ext.h"

const char *const tier_names[] = {
	[TIER_STOCK] = "stock",
	[TIER_MODULES] = "modules",
	[TIER_KERNEL] = "kernel",
};

enum tier tier_of(const struct device *device)
{
	uint64_t caps = device ? device->ext_caps : 0;

	if (!device && ext_kernel_caps(&caps))
		return TIER_STOCK;
	if (caps & RDMA_EXT_CAP_CGROUP_RESOURCES)
		return TIER_KERNEL;
	return caps ? TIER_MODULES : TIER_STOCK;
}
