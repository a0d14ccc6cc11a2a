/* SPDX-License-Identifier: GPL-2.0-only */
/* Requests to NETLINK_RDMA. A reply's handler may itself make requests. */
#ifndef RDMA_KERNEL_NLDEV_H
#define RDMA_KERNEL_NLDEV_H

#include <libmnl/libmnl.h>

#include "record/attrs.h"
#include "uapi/rdma/nldev_numbers.h"

struct device;
struct netns;

/* Add attributes with mnl_attr_put_*(&request.header, ...). */
struct nldev_request {
	struct nlmsghdr header;
	char payload[4096];
	const struct netns *netns; /* where to send it; NULL for this one */
};

/* Gives 0 to go on, an error, or NLDEV_STOP to end a dump early. */
typedef int (*nldev_handler)(struct attrs reply, void *context);
#define NLDEV_STOP 1

/* @device may be NULL, and @port 0, for none. */
struct nlmsghdr *nldev_prepare(struct nldev_request *request, unsigned int command,
			       const struct device *device, uint32_t port);

/* Each of these takes the header of a struct nldev_request. */

/* A question with one reply. */
int nldev_get(struct nlmsghdr *request, nldev_handler handler, void *context);
/* A change. @handler, which may be NULL, gets the reply if there is one. */
int nldev_set(struct nlmsghdr *request, nldev_handler handler, void *context);
int nldev_dump(struct nlmsghdr *request, nldev_handler handler, void *context);
/* A dump that starts with @shift short messages, so that its messages meet at other rows. */
int nldev_dump_shifted(struct nlmsghdr *request, unsigned int shift, nldev_handler handler,
		       void *context);

/* Close the sockets in other network namespaces, which would keep those from ending. */
void nldev_leave_namespaces(void);

/* A socket that receives events. */
int nldev_subscribe(struct mnl_socket **events);
/* Wait for events and handle them. -ENOBUFS means that some were lost; the socket still works. */
int nldev_receive_events(struct mnl_socket *events, nldev_handler handler, void *context);

/* 0, or the error in an NLMSG_ERROR or NLMSG_DONE of any family, with its extended ack. */
int netlink_status(const struct nlmsghdr *message);

#endif
