// SPDX-License-Identifier: GPL-2.0-only
/* Both netlink families. Every reply has every attribute, so one shape serves all requests. */
#include <errno.h>
#include <netinet/in.h>
#include <netlink/msg.h>

#include "host.h"
#include "kernel/ext.h"
#include "kernel/nldev.h"

#define NLDEV(name) RDMA_NLDEV_ATTR_##name
#define ROWS 2

static const uint8_t nldev_strings[] = {
	NLDEV(DEV_NAME),    NLDEV(FW_VERSION),	  NLDEV(NDEV_NAME),   NLDEV(DEV_PROTOCOL),
	NLDEV(PARENT_NAME), NLDEV(RES_KERN_NAME), NLDEV(RES_SUBTYPE), NLDEV(RES_RAW),
};

static const uint8_t nldev_numbers[] = {
	NLDEV(DEV_INDEX),
	NLDEV(PORT_INDEX),
	NLDEV(CAP_FLAGS),
	NLDEV(NODE_GUID),
	NLDEV(PORT_STATE),
	NLDEV(PORT_PHYS_STATE),
	NLDEV(DEV_NODE_TYPE),
	NLDEV(DEV_DIM),
	NLDEV(LID),
	NLDEV(NDEV_INDEX),
	NLDEV(RES_TYPE),
	NLDEV(RES_STATE),
	NLDEV(RES_PID),
	NLDEV(RES_PS),
	NLDEV(RES_RKEY),
	NLDEV(RES_MRLEN),
	NLDEV(RES_POLL_CTX),
	NLDEV(STAT_MODE),
	NLDEV(STAT_AUTO_MODE_MASK),
	NLDEV(UVERBS_DRIVER_ID),
	RDMA_NLDEV_SYS_ATTR_NETNS_MODE,
};

static const uint8_t nldev_ids[] = {
	NLDEV(RES_LQPN),   NLDEV(RES_PDN),  NLDEV(RES_CQN),  NLDEV(RES_MRN),
	NLDEV(RES_CM_IDN), NLDEV(RES_CTXN), NLDEV(RES_SRQN), NLDEV(STAT_COUNTER_ID),
};

static const uint8_t tables[] = {
	[RDMA_NLDEV_CMD_RES_QP_GET] = NLDEV(RES_QP),
	[RDMA_NLDEV_CMD_RES_QP_GET_RAW] = NLDEV(RES_QP),
	[RDMA_NLDEV_CMD_RES_CM_ID_GET] = NLDEV(RES_CM_ID),
	[RDMA_NLDEV_CMD_RES_CQ_GET] = NLDEV(RES_CQ),
	[RDMA_NLDEV_CMD_RES_MR_GET] = NLDEV(RES_MR),
	[RDMA_NLDEV_CMD_RES_PD_GET] = NLDEV(RES_PD),
	[RDMA_NLDEV_CMD_RES_CTX_GET] = NLDEV(RES_CTX),
	[RDMA_NLDEV_CMD_RES_SRQ_GET] = NLDEV(RES_SRQ),
	[RDMA_NLDEV_CMD_STAT_GET] = NLDEV(STAT_COUNTER),
	[RDMA_NLDEV_CMD_FRMR_POOLS_GET] = NLDEV(FRMR_POOLS),
};

static struct buffer *reply;
static enum source source;

static size_t start_attr(uint16_t type)
{
	buffer_add(reply, &(struct nlattr){ .nla_type = type }, sizeof(struct nlattr));
	return reply->length - sizeof(struct nlattr);
}

static void end_attr(size_t start)
{
	uint16_t length = reply->length - start;

	memcpy(reply->data + start, &length, sizeof(length));
	while (reply->length % NLA_ALIGNTO)
		buffer_add_char(reply, 0);
}

/* Damaged bytes may also take the place of the attribute's header. */
static void put(uint16_t type, const void *healthy, size_t size, bool is_text)
{
	enum damage damage = damage_next(source);
	size_t start;

	if (damage == DAMAGE_MISSING)
		return;
	start = start_attr(type);
	if (damage == DAMAGE_NONE) {
		buffer_add(reply, healthy, size);
	} else if (damage == DAMAGE_VALUE && size <= sizeof(uint64_t) && !is_text) {
		buffer_add(reply, &(uint64_t){ damage_number(size) }, size);
	} else {
		damage_bytes(reply);
		if (damage == DAMAGE_VALUE)
			buffer_add_char(reply, 0);
	}
	end_attr(start);
	if (damage == DAMAGE_BYTES && damage_number(1) % 2)
		memcpy(reply->data + start, &(uint64_t){ damage_number(4) }, sizeof(struct nlattr));
}

static void put_number(uint16_t type, uint64_t number, size_t size)
{
	put(type, &number, size, false);
}

static void put_string(uint16_t type, const char *text)
{
	put(type, text, strlen(text) + 1, true);
}

static void put_keyed(const char *key, uint16_t type, uint64_t number)
{
	put_string(NLDEV(DRIVER_STRING), key);
	put_number(NLDEV(DRIVER_PRINT_TYPE), 0, sizeof(uint8_t));
	put_number(type, number, sizeof(number));
}

static void put_nests(void)
{
	size_t nest = start_attr(NLDEV(STAT_HWCOUNTERS)),
	       entry = start_attr(NLDEV(STAT_HWCOUNTER_ENTRY));

	put_string(NLDEV(STAT_HWCOUNTER_ENTRY_NAME), "sent_bytes");
	put_number(NLDEV(STAT_HWCOUNTER_ENTRY_VALUE), 1, sizeof(uint64_t));
	put_number(NLDEV(STAT_HWCOUNTER_DYNAMIC), 1, sizeof(uint8_t));
	end_attr(entry);
	end_attr(nest);

	nest = start_attr(NLDEV(RES_SUMMARY));
	entry = start_attr(NLDEV(RES_SUMMARY_ENTRY));
	put_string(NLDEV(RES_SUMMARY_ENTRY_NAME), "qp");
	put_number(NLDEV(RES_SUMMARY_ENTRY_CURR), 1, sizeof(uint64_t));
	put_number(NLDEV(RES_SUMMARY_ENTRY_MAX), 1, sizeof(uint64_t));
	end_attr(entry);
	end_attr(nest);

	/* Short numbers, since a range of millions is slow to print, and rightly so. */
	nest = start_attr(NLDEV(RES_QP));
	entry = start_attr(NLDEV(RES_QP_ENTRY));
	put_number(NLDEV(MIN_RANGE), 2, sizeof(uint8_t));
	put_number(NLDEV(MAX_RANGE), 3, sizeof(uint8_t));
	end_attr(entry);
	end_attr(nest);

	nest = start_attr(NLDEV(FRMR_POOL_KEY));
	put_number(NLDEV(FRMR_POOL_KEY_VENDOR_KEY), 1, sizeof(uint64_t));
	end_attr(nest);

	nest = start_attr(NLDEV(DRIVER));
	put_keyed("wqe_size", NLDEV(DRIVER_S32), 1);
	if (host_is_patched) {
		put_keyed(RDMA_EXT_KEY_CAPS, NLDEV(DRIVER_U64), UINT64_MAX);
		put_keyed(RDMA_EXT_KEY_QPS_OMITTED, NLDEV(DRIVER_U32), 1);
		put_keyed(RDMA_EXT_KEY_PACE_RATE, NLDEV(DRIVER_U64), 1);
	}
	end_attr(nest);
}

static void put_object(uint32_t id)
{
	const struct sockaddr_in6 address = { .sin6_family = AF_INET6 };

	for (size_t i = 0; i < ARRAY_SIZE(nldev_ids); i++)
		put_number(nldev_ids[i], id, sizeof(uint32_t));
	for (size_t i = 0; i < ARRAY_SIZE(nldev_strings); i++)
		put_string(nldev_strings[i], "rxe0");
	for (size_t i = 0; i < ARRAY_SIZE(nldev_numbers); i++)
		put_number(nldev_numbers[i], 1, sizeof(uint64_t));
	put(NLDEV(RES_SRC_ADDR), &address, sizeof(address), false);
	put_nests();
}

struct dialogue {
	struct nlmsghdr request;
	bool lists_mr_statistics;
	unsigned int replies, rows;
};

struct mnl_socket {
	struct dialogue *exchange;
};

static void put_table(struct dialogue *exchange, uint16_t type)
{
	size_t table = start_attr(type);

	for (int row = 0; row < ROWS && damage_next(source) != DAMAGE_MISSING; row++) {
		size_t entry = start_attr(type + 1);

		put_object(2 + exchange->rows++);
		end_attr(entry);
	}
	end_attr(table);
}

static void put_status(struct nlmsghdr *header, bool is_dump, enum damage damage)
{
	struct nlmsgerr status = { .error = damage ? -(int)damage_number(1) : 0 };

	header->nlmsg_type = is_dump ? NLMSG_DONE : NLMSG_ERROR;
	header->nlmsg_flags =
		damage == DAMAGE_BYTES ? damage_number(2) : NLM_F_CAPPED | NLM_F_ACK_TLVS;
	status.msg.nlmsg_len = damage == DAMAGE_BYTES ? damage_number(4) : 0;
	buffer_add(reply, &status, is_dump ? sizeof(status.error) : sizeof(status));
	put_string(NLMSGERR_ATTR_MSG, "Refused");
}

/* A device with thousands of ports is rightly slow to read, and would take all the time. */
static void limit_ports(struct buffer *message)
{
	struct attrs attrs = { message->data + NLMSG_HDRLEN, message->length - NLMSG_HDRLEN };

	for_each_attr(attr, attrs) {
		struct attrs payload = attr_payload(attr);

		for (size_t i = 0; attr_type(attr) == NLDEV(PORT_INDEX) && i < payload.length; i++)
			message->data[payload.data - message->data + i] &= i ? 0 : 3;
	}
}

WRAPS(mnl_socket_recvfrom);
ssize_t __wrap_mnl_socket_recvfrom(const struct mnl_socket *socket, void *to, size_t size)
{
	CLEANUP(buffer_free) struct buffer message = {};
	struct nlmsghdr header = socket->exchange->request;
	unsigned int command = RDMA_NL_GET_OP(header.nlmsg_type);
	uint16_t table = command < ARRAY_SIZE(tables) ? tables[command] : 0;
	bool is_dump = header.nlmsg_flags & NLM_F_DUMP;
	enum damage damage = damage_next(SOURCE_NLDEV);

	reply = &message;
	source = SOURCE_NLDEV;
	buffer_add(reply, &header, sizeof(header));
	if (damage || socket->exchange->replies++ == (is_dump && table ? 2U : 1U))
		put_status(&header, is_dump, damage);
	else if (is_dump && table)
		put_table(socket->exchange,
			  socket->exchange->lists_mr_statistics ? NLDEV(RES_MR) : table);
	else
		put_object(2);

	if (command == RDMA_NLDEV_CMD_GET)
		limit_ports(&message);
	header.nlmsg_len = message.length;
	memcpy(message.data, &header, sizeof(header));
	if (message.length > size) {
		errno = ENOSPC;
		return -1;
	}
	memcpy(to, message.data, message.length);
	return (ssize_t)message.length;
}

WRAPS(mnl_socket_sendto);
ssize_t __wrap_mnl_socket_sendto(const struct mnl_socket *socket, const void *data, size_t length)
{
	const struct nlmsghdr *request = data;
	struct attrs attrs = { NLMSG_DATA(request), length - NLMSG_HDRLEN };

	*socket->exchange = (struct dialogue){
		.request = *request,
		.lists_mr_statistics = attrs_number_or(attrs, NLDEV(STAT_RES), 0) == NLDEV(RES_MR),
	};
	return (ssize_t)length;
}

WRAPS(mnl_socket_open2);
struct mnl_socket *__wrap_mnl_socket_open2(int, int)
{
	struct mnl_socket socket = { xcalloc(1, sizeof(struct dialogue)) };

	return xmemdup(&socket, sizeof(socket));
}

WRAPS(mnl_socket_close);
int __wrap_mnl_socket_close(struct mnl_socket *socket)
{
	free(socket->exchange);
	free(socket);
	return 0;
}

WRAPS(mnl_socket_setsockopt);
int __wrap_mnl_socket_setsockopt(const struct mnl_socket *, int, void *, socklen_t)
{
	return 0;
}

/* The targets of a binding exclude each other, so each row leaves out some of them. */
static void put_family_row(unsigned int row)
{
	for (unsigned int type = RDMA_EXT_ATTR_DEV_INDEX; type <= RDMA_EXT_ATTR_MAX; type++) {
		if ((type == RDMA_EXT_ATTR_LQPN && row > 0) ||
		    (type == RDMA_EXT_ATTR_PACE_PID && row > 1))
			continue;
		if (type == RDMA_EXT_ATTR_STAT_NAME || type == RDMA_EXT_ATTR_PACE_CGROUP_PATH)
			put_string(type, "/job");
		else
			put_number(type, 1, sizeof(uint64_t));
	}
}

static int answer_family(struct nl_msg *request, unsigned int rows, reply_handler handler,
			 void *context)
{
	int err = 0;

	nlmsg_free(request);
	for (unsigned int row = 0; row < rows && !err; row++) {
		CLEANUP(buffer_free) struct buffer message = {};
		AUTO_FREE char *exact = NULL;

		if (damage_next(SOURCE_FAMILY))
			return -(int)(1 + damage_number(1) % EHWPOISON);
		reply = &message;
		source = SOURCE_FAMILY;
		put_family_row(row);
		/* So that the sanitizer sees a read past the end. */
		exact = xmemdup(message.data, message.length);
		if (handler)
			err = handler((struct attrs){ exact, message.length }, context);
	}
	return MIN(err, 0);
}

WRAPS(ext_call);
int __wrap_ext_call(const struct device *, struct nl_msg *request, reply_handler handler,
		    void *context)
{
	return answer_family(request, 1, handler, context);
}

WRAPS(ext_dump);
int __wrap_ext_dump(const struct device *, struct nl_msg *request, reply_handler handler,
		    void *context)
{
	return answer_family(request, 3, handler, context);
}

WRAPS(ext_kernel_capabilities);
uint64_t __wrap_ext_kernel_capabilities(struct host *)
{
	return host_is_patched ? UINT64_MAX : 0;
}
