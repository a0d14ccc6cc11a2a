/* SPDX-License-Identifier: GPL-2.0-only */
/* Requests to NETLINK_RDMA. */
#ifndef RDMA_KERNEL_NLDEV_H
#define RDMA_KERNEL_NLDEV_H

#include <libmnl/libmnl.h>

#include "kernel/exchange.h"
#include "record/record.h"

struct device;

/* Add attributes with mnl_attr_put_*(&request.header, ...). */
struct nldev_request {
	struct nlmsghdr header;
	char payload[4096];
	struct host *host;
	struct netns netns; /* where to send it */
};

/* About a device and, unless it is 0, a port. */
struct nldev_request *nldev_prepare(struct nldev_request *request, unsigned int command,
				    const struct device *device, uint32_t port);
/* About no device. */
struct nldev_request *nldev_prepare_global(struct nldev_request *request, unsigned int command,
					   struct host *host);

/* A question with one reply. */
int nldev_get(struct nldev_request *request, reply_handler handler, void *context);
/* The same, with the reply as a record of @device, which may be NULL. */
int nldev_get_record(struct nldev_request *request, const struct device *device,
		     record_handler handler, void *context);
/* A change. @handler, which may be NULL, gets the reply if there is one. */
int nldev_set(struct nldev_request *request, reply_handler handler, void *context);
/* With a @shift it starts with that many short messages, so its messages end at other rows. */
int nldev_dump(struct nldev_request *request, unsigned int shift, reply_handler handler,
	       void *context);

/* An RDMA_NLDEV_SYS_ATTR_*; absent if the kernel does not report it. Leaves no message. */
struct value nldev_setting(struct host *host, unsigned int attr);

static inline bool netns_mode_is_shared(struct host *host)
{
	return nldev_setting(host, RDMA_NLDEV_SYS_ATTR_NETNS_MODE).number;
}

/* A socket that receives events. */
int nldev_subscribe(struct host *host, struct mnl_socket **events);
/* Wait for events and handle them. -ENOBUFS means that some were lost; the socket still works. */
int nldev_receive_events(struct host *host, struct mnl_socket *events, reply_handler handler,
			 void *context);

#endif
