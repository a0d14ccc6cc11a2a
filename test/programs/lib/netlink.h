/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TEST_NETLINK_H
#define TEST_NETLINK_H

#include <libmnl/libmnl.h>

/* An empty request, which lasts until the next exchange. */
struct nlmsghdr *netlink_request(uint16_t type, uint16_t flags);

/*
 * Send it, and read up to the ack or the end of the dump, which goes to @on_status. Either
 * callback may be NULL; without @on_status a refusal ends the program.
 */
void netlink_exchange(struct mnl_socket *socket, const struct nlmsghdr *request, mnl_cb_t on_reply,
		      mnl_cb_t on_status);

#endif
