// SPDX-License-Identifier: GPL-2.0-only
/*
 * drain KIND...: read each device's dump of each kind and throw it away. No
 * client can list them faster, so this is the benchmark's floor.
 */
#include <rdma/rdma_netlink.h>

#include "lib/netlink.h"
#include "lib/program.h"

#define MAX_DEVICES 256

static const char *const kinds[] = {
	[RDMA_NLDEV_CMD_RES_QP_GET] = "qp",   [RDMA_NLDEV_CMD_RES_CM_ID_GET] = "cm_id",
	[RDMA_NLDEV_CMD_RES_CQ_GET] = "cq",   [RDMA_NLDEV_CMD_RES_MR_GET] = "mr",
	[RDMA_NLDEV_CMD_RES_PD_GET] = "pd",   [RDMA_NLDEV_CMD_RES_CTX_GET] = "ctx",
	[RDMA_NLDEV_CMD_RES_SRQ_GET] = "srq", [RDMA_NLDEV_CMD_STAT_GET] = "counter",
};

static uint32_t devices[MAX_DEVICES];
static size_t device_count;

static struct nlmsghdr *dump_request(size_t command)
{
	return netlink_request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), NLM_F_DUMP);
}

static int note_device(const struct nlmsghdr *message, void *)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, message, 0)
		if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_DEV_INDEX &&
		    device_count < MAX_DEVICES)
			devices[device_count++] = mnl_attr_get_u32(attr);
	return MNL_CB_OK;
}

int main(int argc, char **argv)
{
	struct mnl_socket *socket = must(mnl_socket_open(NETLINK_RDMA), "open NETLINK_RDMA");

	netlink_exchange(socket, dump_request(RDMA_NLDEV_CMD_GET), note_device, NULL);
	for (int i = 1; i < argc; i++) {
		size_t command = parse_name(argv[i], kinds, ARRAY_SIZE(kinds));

		for (size_t device = 0; device < device_count; device++) {
			struct nlmsghdr *request = dump_request(command);

			mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, devices[device]);
			if (command == RDMA_NLDEV_CMD_STAT_GET)
				mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_STAT_RES,
						 RDMA_NLDEV_ATTR_RES_QP);
			netlink_exchange(socket, request, NULL, NULL);
		}
	}
	return mnl_socket_close(socket);
}
