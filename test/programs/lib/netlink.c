// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "netlink.h"
#include "program.h"

/* The kernel fills messages as large as the reader's buffer, up to this. */
static alignas(struct nlmsghdr) char buffer[32768];

struct nlmsghdr *netlink_request(uint16_t type, uint16_t flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	return request;
}

static int check_status(const struct nlmsghdr *message, void *)
{
	errno = -*(const int *)mnl_nlmsg_get_payload(message);
	return errno ? MNL_CB_ERROR : MNL_CB_STOP;
}

void netlink_exchange(struct mnl_socket *socket, const struct nlmsghdr *request, mnl_cb_t on_reply,
		      mnl_cb_t on_status)
{
	mnl_cb_t on_end = on_status ? on_status : check_status;
	mnl_cb_t control[] = { [NLMSG_ERROR] = on_end, [NLMSG_DONE] = on_end };
	ssize_t result = mnl_socket_sendto(socket, request, request->nlmsg_len);

	while (result > 0) {
		result = mnl_socket_recvfrom(socket, buffer, sizeof(buffer));
		if (result > 0)
			result = mnl_cb_run2(buffer, result, 0, 0, on_reply, NULL, control,
					     ARRAY_SIZE(control));
	}
	if (result < 0)
		err(1, "netlink");
}
