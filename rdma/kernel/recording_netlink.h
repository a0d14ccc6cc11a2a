/* SPDX-License-Identifier: GPL-2.0-only */
/* How a recording keeps a netlink exchange. */
#ifndef RDMA_KERNEL_RECORDING_NETLINK_H
#define RDMA_KERNEL_RECORDING_NETLINK_H

#include "kernel/exchange.h"

/* What was asked, and where, as the key of its answer. Free it. */
char *transcript_key(const struct exchange *exchange);
/* Append @message, less any memory key. Gives that copy, which lasts until the next is added. */
const struct nlmsghdr *transcript_add(struct buffer *transcript, const struct nlmsghdr *message,
				      bool is_generic);

#endif
