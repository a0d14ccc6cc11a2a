// SPDX-License-Identifier: GPL-2.0-only
/* Sends requests of any shape to the rdma_ext family, and prints what comes back. */
#include <linux/genetlink.h>
#include <rdma/rdma_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/netlink.h"
#include "lib/program.h"

static const char usage[] =
	"Usage: ext-request do|dump COMMAND[,COMMAND]... [PART]...\n"
	"  TYPE=NUMBER  a u32 attribute\n"
	"  TYPE:SIZE    an attribute of that many zero bytes\n"
	"  TYPE!SIZE    only the header of one\n"
	"Prints \"attr TYPE NUMBER\" for each number in a reply, and for each command\n"
	"\"OK\" or the error's name and text.";

static uint16_t family;

static struct nlmsghdr *new_request(uint16_t type, uint16_t flags, uint8_t command)
{
	struct nlmsghdr *request = netlink_request(type, NLM_F_ACK | flags);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->cmd = command;
	return request;
}

static void add_part(struct nlmsghdr *request, const char *part)
{
	static const char zeroes[256];
	char *sign;
	uint16_t type = strtoul(part, &sign, 10);
	uint64_t number = parse_number(*sign ? sign + 1 : sign);

	if (*sign == '=') {
		mnl_attr_put_u32(request, type, number);
	} else if (*sign == ':' && number <= sizeof(zeroes)) {
		mnl_attr_put(request, type, number, zeroes);
	} else if (*sign == '!') {
		struct nlattr *attr = mnl_nlmsg_put_extra_header(request, sizeof(*attr));

		*attr = (struct nlattr){ .nla_len = sizeof(*attr) + number, .nla_type = type };
	} else {
		errx(1, "bad part '%s'\n%s", part, usage);
	}
}

static int print_status(const struct nlmsghdr *message, void *)
{
	size_t fixed = message->nlmsg_type == NLMSG_DONE ? sizeof(int) : sizeof(struct nlmsgerr);
	int error = -*(const int *)mnl_nlmsg_get_payload(message);
	const struct nlattr *attr;

	printf("%s", error ? strerrorname_np(error) : "OK");
	mnl_attr_for_each(attr, message, fixed)
		if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_MSG)
			printf(" %s", mnl_attr_get_str(attr));
	putchar('\n');
	return MNL_CB_STOP;
}

static int print_reply(const struct nlmsghdr *message, void *)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, message, sizeof(struct genlmsghdr)) {
		uint16_t size = mnl_attr_get_payload_len(attr);

		if (size == sizeof(uint32_t) || size == sizeof(uint64_t))
			printf("attr %u %ju\n", mnl_attr_get_type(attr),
			       (uintmax_t)(size == sizeof(uint32_t) ? mnl_attr_get_u32(attr) :
								      mnl_attr_get_u64(attr)));
	}
	return MNL_CB_OK;
}

static int note_family(const struct nlmsghdr *message, void *)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, message, sizeof(struct genlmsghdr))
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			family = mnl_attr_get_u16(attr);
	return MNL_CB_OK;
}

int main(int argc, char **argv)
{
	struct mnl_socket *socket = must(mnl_socket_open(NETLINK_GENERIC), "open NETLINK_GENERIC");
	struct nlmsghdr *request = new_request(GENL_ID_CTRL, 0, CTRL_CMD_GETFAMILY);
	static const char *const kinds[] = { "do", "dump" };
	uint16_t flags;
	int on = 1;

	if (argc < 3)
		errx(1, "%s", usage);
	flags = parse_name(argv[1], kinds, ARRAY_SIZE(kinds)) ? NLM_F_DUMP : 0;
	mnl_socket_setsockopt(socket, NETLINK_EXT_ACK, &on, sizeof(on));
	mnl_socket_setsockopt(socket, NETLINK_CAP_ACK, &on, sizeof(on));
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, RDMA_EXT_GENL_NAME);
	netlink_exchange(socket, request, note_family, NULL);

	for (char *commands = argv[2]; commands;) {
		request = new_request(family, flags, parse_number(strsep(&commands, ",")));
		for (int i = 3; i < argc; i++)
			add_part(request, argv[i]);
		netlink_exchange(socket, request, print_reply, print_status);
	}
	return mnl_socket_close(socket);
}
