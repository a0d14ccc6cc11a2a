/* SPDX-License-Identifier: GPL-2.0-only */
/* The GID table of a port. */
#ifndef RDMA_KERNEL_GID_H
#define RDMA_KERNEL_GID_H

#include <netinet/in.h>

#include "kernel/device.h"

enum gid_type {
	GID_IB,
	GID_ROCE_V1,
	GID_ROCE_V2,
	GID_IWARP
};

struct gid {
	uint32_t port, index;
	struct in6_addr raw;
	const char *text;
	struct value type;  /* enum gid_type */
	const char *netdev; /* NULL if it has none */
	const char *netns;  /* for the caller */
	bool is_address;    /* .raw is an IP address, as on RoCE */
};

/* Hand over the filled slots. Each record's .data is a struct gid. */
int gid_list(const struct device *device, uint32_t port, record_handler handler, void *context);

/* Whether it is an IP address that no router forwards. */
bool gid_is_link_local(const struct gid *gid);

/*
 * Whether it belongs to an interface of another network namespace, and so cannot be used here.
 * In shared mode every namespace sees them all. 1, 0 or an error.
 */
int gid_is_foreign(struct host *host, const struct gid *gid);

#endif
