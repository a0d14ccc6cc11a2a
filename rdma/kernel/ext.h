/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Requests to rdma_ext, the generic netlink family of our kernel patches. A reply's handler may
 * itself make requests. Look at the device's ext_caps first: on a kernel without the family,
 * asking for it is slow.
 */
#ifndef RDMA_KERNEL_EXT_H
#define RDMA_KERNEL_EXT_H

#include "kernel/device.h"
#include "kernel/nldev.h"
#include "uapi/rdma/rdma_ext.h"

struct ext_request;

/* What the kernel knows of, whether or not any device has it. */
int ext_kernel_caps(uint64_t *caps);
/* 0 if @device has @capability; else -EOPNOTSUPP, and whether kernel or driver lacks @feature. */
int ext_require(const struct device *device, enum rdma_ext_cap capability, const char *feature);

/* A request for ext_call() or ext_dump(), which free it. @device may be NULL. */
struct ext_request *ext_request(enum rdma_ext_cmd command, const struct device *device);
void ext_request_free(struct ext_request *request);
void ext_put_u32(struct ext_request *request, enum rdma_ext_attr type, uint32_t value);
void ext_put_u64(struct ext_request *request, enum rdma_ext_attr type, uint64_t value);
void ext_put_flag(struct ext_request *request, enum rdma_ext_attr type);

/* A question or a change. @handler, which may be NULL, gets the reply if there is one. */
int ext_call(struct ext_request *request, nldev_handler handler, void *context);
int ext_dump(struct ext_request *request, nldev_handler handler, void *context);

#endif
