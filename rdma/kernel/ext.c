// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/ext.h"

#include "base/error.h"
#include "kernel/libnl.h"
#include "kernel/netns.h"
#include "kernel/remedy.h"

/* The kernel sends no longer message, so libnl need not peek at each for its size. */
#define LONGEST_MESSAGE 32768

struct ext_request {
	struct nl_msg *message;
	const struct netns *netns; /* of its device: only a socket made there can name it */
};

struct connection {
	struct nl_sock *socket;
	int family;
};

struct exchange {
	nldev_handler handler;
	void *context;
	int result;
	bool finished;
};

/* Kept for the next request. One that a handler makes finds it taken, and opens its own. */
static struct connection idle;

struct ext_request *ext_request(enum rdma_ext_cmd command, const struct device *device)
{
	struct ext_request *request = xcalloc(1, sizeof(*request));

	request->message = must_allocate(nlmsg_alloc());
	request->netns = device ? device->netns : NULL;
	must_allocate(genlmsg_put(request->message, NL_AUTO_PORT, NL_AUTO_SEQ, 0, 0, 0, command,
				  RDMA_EXT_GENL_VERSION));
	if (device)
		ext_put_u32(request, RDMA_EXT_ATTR_DEV_INDEX, device->index);
	return request;
}

void ext_request_free(struct ext_request *request)
{
	nlmsg_free(request->message);
	free(request);
}

static void *add_attr(struct ext_request *request, enum rdma_ext_attr type, int size)
{
	/* cppcheck-suppress CastIntegerToAddressAtReturn ; it cannot see through LAZY() */
	return nla_data(must_allocate(nla_reserve(request->message, type, size)));
}

void ext_put_u32(struct ext_request *request, enum rdma_ext_attr type, uint32_t value)
{
	memcpy(add_attr(request, type, sizeof(value)), &value, sizeof(value));
}

void ext_put_u64(struct ext_request *request, enum rdma_ext_attr type, uint64_t value)
{
	memcpy(add_attr(request, type, sizeof(value)), &value, sizeof(value));
}

void ext_put_flag(struct ext_request *request, enum rdma_ext_attr type)
{
	add_attr(request, type, 0);
}

static int fail_libnl(int err)
{
	error_set("Cannot talk to the kernel's %s netlink family: %s", RDMA_EXT_GENL_NAME,
		  nl_geterror(err));
	return -EIO;
}

static int open_connection(void *context)
{
	struct connection *connection = context;
	int on = 1, err;

	connection->socket = must_allocate(nl_socket_alloc());
	nl_socket_set_msg_buf_size(connection->socket, LONGEST_MESSAGE);
	err = genl_connect(connection->socket);
	if (err)
		return fail_libnl(err);
	setsockopt(nl_socket_get_fd(connection->socket), SOL_NETLINK, NETLINK_EXT_ACK, &on,
		   sizeof(on));
	connection->family = genl_ctrl_resolve(connection->socket, RDMA_EXT_GENL_NAME);
	return connection->family < 0 ? fail_libnl(connection->family) : 0;
}

static int take_connection(struct connection *connection, const struct netns *netns)
{
	if (netns || !idle.socket)
		return netns_call(netns, open_connection, connection);
	*connection = idle;
	idle.socket = NULL;
	return 0;
}

/* This sees every message, since libnl's own handling would lose the errno and the extended ack. */
static int take_message(struct nl_msg *message, void *context)
{
	struct exchange *exchange = context;
	struct nlmsghdr *header = nlmsg_hdr(message);

	if (header->nlmsg_type == NLMSG_ERROR || header->nlmsg_type == NLMSG_DONE) {
		exchange->result = netlink_status(header);
		exchange->finished = true;
	} else if (exchange->handler && genlmsg_valid_hdr(header, 0)) {
		struct attrs reply = { (const char *)nlmsg_attrdata(header, GENL_HDRLEN),
				       nlmsg_attrlen(header, GENL_HDRLEN) };

		exchange->result = exchange->handler(reply, exchange->context);
	}
	return exchange->finished || exchange->result ? NL_STOP : NL_SKIP;
}

static int converse(const struct connection *connection, struct nl_msg *request,
		    struct exchange *exchange)
{
	int err;

	nlmsg_hdr(request)->nlmsg_type = connection->family;
	nl_socket_modify_cb(connection->socket, NL_CB_MSG_IN, NL_CB_CUSTOM, take_message, exchange);
	err = nl_send_auto(connection->socket, request);
	while (err >= 0 && !exchange->finished && !exchange->result)
		err = nl_recvmsgs_default(connection->socket);
	return err < 0 ? fail_libnl(err) : exchange->result;
}

int ext_call(struct ext_request *request, nldev_handler handler, void *context)
{
	struct exchange exchange = { .handler = handler, .context = context };
	struct connection connection = {};
	int result = take_connection(&connection, request->netns);

	if (!result)
		result = converse(&connection, request->message, &exchange);

	/*
	 * After a failure replies may be left unread, or ib_core was reloaded and has a new number.
	 * A socket in another namespace would keep that from ending.
	 */
	if (!result && !idle.socket && !request->netns)
		idle = connection;
	else
		nl_socket_free(connection.socket);
	ext_request_free(request);
	return MIN(result, 0);
}

int ext_dump(struct ext_request *request, nldev_handler handler, void *context)
{
	nlmsg_hdr(request->message)->nlmsg_flags |= NLM_F_DUMP;
	return ext_call(request, handler, context);
}

static int take_caps(struct attrs reply, void *caps)
{
	*(uint64_t *)caps = attrs_number_or(reply, RDMA_EXT_ATTR_CAPS, 0);
	return 0;
}

int ext_kernel_caps(uint64_t *caps)
{
	return ext_call(ext_request(RDMA_EXT_CMD_CAPS_GET, NULL), take_caps, caps);
}

int ext_require(const struct device *device, enum rdma_ext_cap capability, const char *feature)
{
	uint64_t kernel_caps = 0;
	int err = 0;

	if (device->ext_caps & capability)
		return 0;
	if (device->ext_caps)
		err = ext_kernel_caps(&kernel_caps);
	if (err)
		return err;
	if (kernel_caps & capability)
		err = fail_errno(-EOPNOTSUPP, "The driver of %s has no %s", device->name, feature);
	else
		err = fail_errno(-EOPNOTSUPP, "This kernel has no %s", feature);
	if (capability == RDMA_EXT_CAP_PACE)
		return remedy_hint(err, FEATURE_PACING, device);
	if (capability == RDMA_EXT_CAP_COUNTER_SETS)
		return remedy_hint(err, FEATURE_COUNTER_SETS, device);
	return err;
}
