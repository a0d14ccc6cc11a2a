/* SPDX-License-Identifier: GPL-2.0-only */
/* The settings of the RDMA subsystem. */
#ifndef RDMA_KERNEL_SYSTEM_H
#define RDMA_KERNEL_SYSTEM_H

#include "base/util.h"

/* Whether the kernel reports this RDMA_NLDEV_SYS_ATTR_* as set. Keeps the present error message. */
bool system_setting(unsigned int attr);

#endif
