/* SPDX-License-Identifier: GPL-2.0-only */
/* Pacing bindings for many QPs. The kernel takes them one by one, so a failure is undone. */
#ifndef RDMA_OPS_PACE_QPS_H
#define RDMA_OPS_PACE_QPS_H

#include "kernel/device.h"

/* Bind each to the entry @index or, with 0, unbind each. */
int pace_change_qps(const struct device *device, const struct ranges *listed, uint32_t index);

#endif
