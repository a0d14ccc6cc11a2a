// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/nldev.h"

#include <unistd.h>

#include "base/error.h"
#include "kernel/device.h"

/* The kernel sizes dump messages by the largest read that a socket has seen, up to this. */
#define LONG_READ 32768
/* The least that holds any first message, whatever the page size. */
#define SHORT_READ 8192

/* A socket serves one request at a time, so one that a handler makes finds it taken. */
struct idle_sockets {
	struct mnl_socket *items[4];
	size_t count;
};

static void close_sockets(void *cache)
{
	struct idle_sockets *idle = cache;

	while (idle->count)
		mnl_socket_close(idle->items[--idle->count]);
}

static const struct cache_type idle_sockets = { sizeof(struct idle_sockets), close_sockets,
						CACHE_FOR_EVER };

struct nldev_request *nldev_prepare_global(struct nldev_request *request, unsigned int command,
					   struct host *host)
{
	mnl_nlmsg_put_header(request)->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command);
	request->host = host;
	request->netns = (struct netns){};
	return request;
}

struct nldev_request *nldev_prepare(struct nldev_request *request, unsigned int command,
				    const struct device *device, uint32_t port)
{
	nldev_prepare_global(request, command, device->host)->netns = device->netns;
	mnl_attr_put_u32(&request->header, RDMA_NLDEV_ATTR_DEV_INDEX, device->index);
	if (port)
		mnl_attr_put_u32(&request->header, RDMA_NLDEV_ATTR_PORT_INDEX, port);
	return request;
}

static int open_socket(void *result)
{
	struct mnl_socket **socket = result;
	int on = 1;

	*socket = mnl_socket_open2(NETLINK_RDMA, SOCK_CLOEXEC);
	if (!*socket)
		return -errno;
	mnl_socket_setsockopt(*socket, NETLINK_EXT_ACK, &on, sizeof(on));
	return 0;
}

static int fail_socket(int err, const struct netns *netns)
{
	if (netns->inode)
		return fail_errno(err, "Cannot ask in the network namespace %s", netns->name);
	error_set_errno(err, "Failed to open NETLINK_RDMA socket");
	if (err == -EPROTONOSUPPORT)
		error_add(
			"This kernel has no RDMA support loaded: try 'modprobe ib_core', or use a kernel with CONFIG_INFINIBAND.");
	return err;
}

static void receive(struct mnl_socket *socket, size_t size, struct exchange *exchange)
{
	struct nlmsghdr buffer[LONG_READ / sizeof(struct nlmsghdr)];
	ssize_t length = TEMP_FAILURE_RETRY(mnl_socket_recvfrom(socket, buffer, size));

	if (length > 0)
		exchange_take(exchange, buffer, length);
	else
		exchange->result = fail_kernel(length ? -errno : -EPROTO, NULL);
}

static int converse(struct exchange *exchange)
{
	struct idle_sockets *idle = host_cache(exchange->host, &idle_sockets);
	const struct nlmsghdr *request = exchange->request;
	/* Only a new socket gets short messages. One in another namespace would keep that alive. */
	bool is_shared = !exchange->shift && !exchange->netns->inode;
	struct mnl_socket *socket = is_shared && idle->count ? idle->items[--idle->count] : NULL;
	int err = socket ? 0 : netns_call(exchange->netns, open_socket, &socket);

	if (err)
		return err;
	if (mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		exchange->result = fail_kernel(-errno, NULL);
	for (unsigned int reads = 1; exchange_goes_on(exchange); reads++)
		receive(socket, reads < exchange->shift ? SHORT_READ : LONG_READ, exchange);
	/* What is left unread would pass for the next request's reply. */
	if (is_shared && exchange->is_finished && idle->count < ARRAY_SIZE(idle->items))
		idle->items[idle->count++] = socket;
	else
		mnl_socket_close(socket);
	return 0;
}

static int transact(struct nldev_request *request, uint16_t flags, unsigned int shift,
		    reply_handler handler, void *context)
{
	struct exchange exchange = { request->host,  &request->netns, &request->header,
				     .shift = shift, handler,	      context };
	int err;

	request->header.nlmsg_flags = NLM_F_REQUEST | flags;
	err = exchange_run(&exchange, converse);
	return err ? fail_socket(err, &request->netns) : exchange.result;
}

int nldev_get(struct nldev_request *request, reply_handler handler, void *context)
{
	return transact(request, 0, 0, handler, context);
}

int nldev_set(struct nldev_request *request, reply_handler handler, void *context)
{
	return transact(request, NLM_F_ACK, 0, handler, context);
}

int nldev_dump(struct nldev_request *request, unsigned int shift, reply_handler handler,
	       void *context)
{
	return transact(request, NLM_F_DUMP, shift, handler, context);
}

int nldev_get_record(struct nldev_request *request, const struct device *device,
		     record_handler handler, void *context)
{
	return nldev_get(request, handler ? recipient_take_attrs : NULL,
			 &(struct recipient){ device, handler, context });
}

struct value nldev_setting(struct host *host, unsigned int attr)
{
	struct wanted_number setting = { .attr = attr };
	struct nldev_request request;

	nldev_prepare_global(&request, RDMA_NLDEV_CMD_SYS_GET, host);
	quietly(nldev_get(&request, take_wanted_number, &setting));
	return setting.value;
}

int nldev_subscribe(struct host *host, struct mnl_socket **events)
{
	int err = host_check_live(host);

	if (err)
		return err;
	err = open_socket(events);
	if (err)
		return fail_socket(err, &(struct netns){});
	if (mnl_socket_bind(*events, 1 << (RDMA_NL_GROUP_NOTIFY - 1), MNL_SOCKET_AUTOPID)) {
		err = fail_kernel(-errno, NULL);
		mnl_socket_close(*events);
	}
	return err;
}

int nldev_receive_events(struct host *host, struct mnl_socket *events, reply_handler handler,
			 void *context)
{
	struct exchange exchange = { host, .handler = handler, .context = context };

	receive(events, SHORT_READ, &exchange);
	return exchange.result;
}
