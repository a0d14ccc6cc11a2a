/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Requests to rdma_ext, the generic netlink family of our kernel patches. Look at the device's
 * features first: on a kernel without the family, asking for it is slow.
 */
#ifndef RDMA_KERNEL_EXT_H
#define RDMA_KERNEL_EXT_H

#include <netlink/attr.h>

#include "kernel/device.h"
#include "kernel/exchange.h"
#include "uapi/rdma/rdma_ext.h"

/* Add attributes with nla_put_*(). Nothing that we send comes near a message's size. */
struct nl_msg *ext_request(enum rdma_ext_cmd command, const struct device *device);

/* A question or a change, which frees @request. @handler may be NULL. */
int ext_call(const struct device *device, struct nl_msg *request, reply_handler handler,
	     void *context);
int ext_dump(const struct device *device, struct nl_msg *request, reply_handler handler,
	     void *context);

/* The RDMA_EXT_CAP_* that the kernel knows of, whether or not any device has them. */
uint64_t ext_kernel_capabilities(struct host *host);

#endif
