// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/nldev.h"

#include <unistd.h>

#include "base/error.h"
#include "kernel/device.h"
#include "kernel/netns.h"

/* The kernel sizes dump messages by the largest read that a socket has seen, up to this. */
#define LONG_READ 32768
/* The least that holds any first message, whatever the page size. */
#define SHORT_READ 8192

/* A socket serves one request at a time, so a request made from a handler takes the next. */
struct channel {
	struct channel *next;
	struct mnl_socket *socket;
	const struct netns *netns;
	bool busy;
	struct nlmsghdr *buffer;
};

struct exchange {
	const struct nlmsghdr *request;
	nldev_handler handler;
	void *context;
	bool finished;
};

static struct channel *channels;

struct nlmsghdr *nldev_prepare(struct nldev_request *request, unsigned int command,
			       const struct device *device, uint32_t port)
{
	struct nlmsghdr *header = mnl_nlmsg_put_header(request);

	request->netns = device ? device->netns : NULL;
	header->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command);
	if (device)
		mnl_attr_put_u32(header, RDMA_NLDEV_ATTR_DEV_INDEX, device->index);
	if (port)
		mnl_attr_put_u32(header, RDMA_NLDEV_ATTR_PORT_INDEX, port);
	return header;
}

static int open_socket(void *result)
{
	struct mnl_socket **socket = result;
	int on = 1, err;

	*socket = mnl_socket_open2(NETLINK_RDMA, SOCK_CLOEXEC);
	if (*socket) {
		mnl_socket_setsockopt(*socket, NETLINK_EXT_ACK, &on, sizeof(on));
		return 0;
	}
	err = fail_errno(-errno, "Failed to open NETLINK_RDMA socket");
	if (err == -EPROTONOSUPPORT)
		error_add(
			"This kernel has no RDMA support loaded: try 'modprobe ib_core', or use a kernel with CONFIG_INFINIBAND.");
	return err;
}

static void close_channel(struct channel *channel)
{
	if (channel->socket)
		mnl_socket_close(channel->socket);
	channel->socket = NULL;
}

void nldev_leave_namespaces(void)
{
	for (struct channel *channel = channels; channel; channel = channel->next)
		if (channel->netns)
			close_channel(channel);
}

static struct channel *free_channel(void)
{
	struct channel **link = &channels;

	while (*link && (*link)->busy)
		link = &(*link)->next;
	if (!*link) {
		*link = xcalloc(1, sizeof(**link));
		(*link)->buffer = must_allocate(malloc(LONG_READ));
	}
	return *link;
}

static struct attrs payload_from(const struct nlmsghdr *message, size_t offset)
{
	size_t length = mnl_nlmsg_get_payload_len(message);

	offset = MIN(NLMSG_ALIGN(offset), length);
	return (struct attrs){ (const char *)NLMSG_DATA(message) + offset, length - offset };
}

int netlink_status(const struct nlmsghdr *message)
{
	const struct nlmsgerr *status = NLMSG_DATA(message);
	size_t length = mnl_nlmsg_get_payload_len(message), fixed = sizeof(status->error);
	const char *extack = NULL;

	if (length < fixed || status->error >= 0)
		return 0;
	if (message->nlmsg_type == NLMSG_ERROR && length >= sizeof(*status))
		fixed += message->nlmsg_flags & NLM_F_CAPPED ? sizeof(status->msg) :
							       status->msg.nlmsg_len;
	if (message->nlmsg_flags & NLM_F_ACK_TLVS)
		extack = attrs_string(payload_from(message, fixed), NLMSGERR_ATTR_MSG);
	return fail_kernel(MAX(status->error, -EHWPOISON), extack);
}

static int handle(struct exchange *exchange, const struct nlmsghdr *message)
{
	const struct nlmsghdr *request = exchange->request;

	/* Not by type: the kernel answers some commands under another's number. */
	if (request && message->nlmsg_seq != request->nlmsg_seq)
		return 0;
	if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE) {
		exchange->finished = true;
		return netlink_status(message);
	}
	if (message->nlmsg_type < NLMSG_MIN_TYPE)
		return 0;
	if (request && request->nlmsg_flags == NLM_F_REQUEST)
		exchange->finished = true;
	return exchange->handler ? exchange->handler(payload_from(message, 0), exchange->context) :
				   0;
}

static int receive(struct mnl_socket *socket, struct nlmsghdr *buffer, size_t size,
		   struct exchange *exchange)
{
	int left = (int)TEMP_FAILURE_RETRY(mnl_socket_recvfrom(socket, buffer, size));
	int err = 0;

	if (left <= 0)
		return fail_kernel(left ? -errno : -EPROTO, NULL);
	for (const struct nlmsghdr *message = buffer;
	     !err && !exchange->finished && mnl_nlmsg_ok(message, left);
	     message = mnl_nlmsg_next(message, &left))
		err = handle(exchange, message);
	return err;
}

static int transact(struct nlmsghdr *request, uint16_t flags, unsigned int shift,
		    nldev_handler handler, void *context)
{
	struct exchange exchange = { request, handler, context, .finished = false };
	const struct netns *netns = ((struct nldev_request *)request)->netns;
	struct channel *channel = free_channel();
	static uint32_t sequence;
	int err = 0;

	/* Only a new socket gets short messages; its first is short whatever we read. */
	if (shift || channel->netns != netns)
		close_channel(channel);
	channel->netns = netns;
	if (!channel->socket)
		err = netns_call(netns, open_socket, &channel->socket);
	if (err)
		return err;

	request->nlmsg_flags = NLM_F_REQUEST | flags;
	request->nlmsg_seq = ++sequence;
	if (mnl_socket_sendto(channel->socket, request, request->nlmsg_len) < 0)
		return fail_kernel(-errno, NULL);

	channel->busy = true;
	for (unsigned int reads = 1; !err && !exchange.finished; reads++)
		err = receive(channel->socket, channel->buffer,
			      reads < shift ? SHORT_READ : LONG_READ, &exchange);
	channel->busy = false;
	/* An unfinished dump would make the next one fail with EBUSY. */
	if (!exchange.finished)
		close_channel(channel);
	return MIN(err, 0);
}

int nldev_get(struct nlmsghdr *request, nldev_handler handler, void *context)
{
	return transact(request, 0, 0, handler, context);
}

int nldev_set(struct nlmsghdr *request, nldev_handler handler, void *context)
{
	return transact(request, NLM_F_ACK, 0, handler, context);
}

int nldev_dump(struct nlmsghdr *request, nldev_handler handler, void *context)
{
	return transact(request, NLM_F_DUMP, 0, handler, context);
}

int nldev_dump_shifted(struct nlmsghdr *request, unsigned int shift, nldev_handler handler,
		       void *context)
{
	return transact(request, NLM_F_DUMP, shift, handler, context);
}

int nldev_subscribe(struct mnl_socket **events)
{
	int err = open_socket(events);

	if (!err && mnl_socket_bind(*events, 1 << (RDMA_NL_GROUP_NOTIFY - 1), MNL_SOCKET_AUTOPID)) {
		err = fail_kernel(-errno, NULL);
		mnl_socket_close(*events);
	}
	return err;
}

int nldev_receive_events(struct mnl_socket *events, nldev_handler handler, void *context)
{
	struct exchange exchange = { .handler = handler, .context = context };
	struct nlmsghdr buffer[SHORT_READ / sizeof(struct nlmsghdr)];

	return receive(events, buffer, sizeof(buffer), &exchange);
}
