// SPDX-License-Identifier: GPL-2.0-only
/* rdma monitor */
#include "base/error.h"
#include "cmd/commands.h"
#include "kernel/nldev.h"
#include "output/stdout.h"

static const char *const events[] = {
	"[REGISTER]",	   "[UNREGISTER]", "[NETDEV_ATTACH]",
	"[NETDEV_DETACH]", "[RENAME]",	   "[NETDEV_RENAME]",
};

static const struct names event_names = { NAMES(events) };

static const struct field fields[] = {
	{ "event_type", FORMAT_ENUM, "what happened", .attr = RDMA_NLDEV_ATTR_EVENT_TYPE,
	  .names = &event_names, .text = "%\t" },
	{ "rdma_index", FORMAT_UINT, "index of the device", .attr = RDMA_NLDEV_ATTR_DEV_INDEX,
	  .text = "dev %" },
	{ "rdma_dev", FORMAT_STRING, "name of the device", .attr = RDMA_NLDEV_ATTR_DEV_NAME,
	  .text = " %" },
	{ "port", FORMAT_UINT, "port of the device", .attr = RDMA_NLDEV_ATTR_PORT_INDEX,
	  .text = " port %" },
	{ "netdev_idx", FORMAT_UINT, "index of the network interface",
	  .attr = RDMA_NLDEV_ATTR_NDEV_INDEX, .text = " netdev %" },
	{ "netdev_name", FORMAT_STRING, "name of the network interface",
	  .attr = RDMA_NLDEV_ATTR_NDEV_NAME, .text = " %" },
	{},
};

static const struct record_type event_records = { "event", fields, .unfiltered = true,
						  .endless = true };

static int run_monitor(struct request *request)
{
	struct mnl_socket *socket;
	int err = nldev_subscribe(request->host, &socket);

	if (err)
		return err;
	if (!nldev_setting(request->host, RDMA_NLDEV_SYS_ATTR_MONITOR_MODE).number)
		err = hint(fail("RDMA monitoring is not supported by the kernel"),
			   "It came with Linux 6.12.");
	while (!err) {
		err = nldev_receive_events(request->host, socket, recipient_take_attrs,
					   &(struct recipient){ NULL, request_emit, request });
		if (err == -ENOBUFS) {
			print_notice(
				"Events came faster than they were read, and some were lost. 'rdma link' shows the present state.");
			err = 0;
		}
	}
	mnl_socket_close(socket);
	return err;
}

const struct command cmd_monitor = {
	.help = "print device events as they happen",
	.run = run_monitor,
	.records = &event_records,
	.no_empty_json = true,
};
