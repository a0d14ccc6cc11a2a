// SPDX-License-Identifier: GPL-2.0-only
/* rdma link add and delete */
#include <net/if.h>
#include <unistd.h>

#include "base/error.h"
#include "base/idmap.h"
#include "base/privilege.h"
#include "cmd/link/link.h"
#include "kernel/nldev.h"
#include "kernel/owner.h"
#include "kernel/restrack.h"
#include "output/stdout.h"

enum {
	ADD_NAME,
	ADD_TYPE,
	ADD_NETDEV
};

/* The kernel gives EINVAL for an unknown type, a missing module and an unfit interface alike. */
static int explain_invalid(int err, const char *type, const char *netdev)
{
	const char *module = streq(type, "rxe") ? "rdma_rxe" : type;
	AUTO_FREE char *loaded = xasprintf("/sys/module/%s", module);

	if (!streq(type, "rxe") && !streq(type, "siw"))
		return hint(err,
			    "This kernel has no module for link type '%s'. The types are rxe and siw.",
			    type);
	if (access(loaded, F_OK))
		return hint(err, "The module %s is not loaded; 'modprobe %s' on the host says why.",
			    module, module);
	return hint(err, "%s cannot run on %s; choose an Ethernet interface.", type, netdev);
}

static int run_add(struct request *request)
{
	const char *name = request->args[ADD_NAME].word, *type = request->args[ADD_TYPE].word;
	const char *netdev = request->args[ADD_NETDEV].word;
	struct nldev_request message;
	int err;

	nldev_prepare(&message, RDMA_NLDEV_CMD_NEWLINK, NULL, 0);
	mnl_attr_put_strz(&message.header, RDMA_NLDEV_ATTR_DEV_NAME, name);
	mnl_attr_put_strz(&message.header, RDMA_NLDEV_ATTR_LINK_TYPE, type);
	mnl_attr_put_strz(&message.header, RDMA_NLDEV_ATTR_NDEV_NAME, netdev);
	err = nldev_set(&message.header, NULL, NULL);

	switch (-err) {
	case ENODEV:
		return hint(err, "There is no network interface '%s'; see 'ip link'.", netdev);
	case EINVAL:
		return explain_invalid(err, type, netdev);
	case EPERM:
		if (!streq(type, "rxe") || !privilege_has(CAP_NET_ADMIN))
			return err;
		return hint(err,
			    "Soft RoCE cannot be added to a VLAN. Add it to the interface that %s is on; it then has the VLAN's addresses too.",
			    netdev);
	case EEXIST:
	case EALREADY:
		return hint(err, "%s has a link of this type already; see 'rdma link'.", netdev);
	case ENFILE:
		return hint(err, "Another device has the name '%s'; choose a new one.", name);
	default:
		return err;
	}
}

static const struct arg_kind arg_link_type = {
	"TYPE",
	arg_parse_name,
	(const char *const[]){ "rxe", "siw", NULL },
	.max = IF_NAMESIZE - 1,
};

static const struct arg_kind arg_netdev = { "NETDEV", arg_parse_name, .max = IF_NAMESIZE - 1 };

static const struct param add_params[] = {
	[ADD_NAME] = { NULL, &arg_new_device_name, "a name for the new device", PARAM_REQUIRED },
	[ADD_TYPE] = { "type", &arg_link_type, "rxe for soft RoCE, siw for soft iWARP",
		       PARAM_REQUIRED },
	[ADD_NETDEV] = { "netdev", &arg_netdev, "the network interface to run it on",
			 PARAM_REQUIRED },
	{},
};

const struct command link_add = {
	.help = "add a soft device on a network interface",
	.run = run_add,
	.params = add_params,
	.no_empty_json = true,
};

struct holders {
	struct idmap seen;
	struct buffer list;
	unsigned int unknown;
};

static int note_holder(const struct record *record, void *context)
{
	struct task *process = owner_process(record) ?: owner_thread(record);
	struct holders *holders = context;

	if (!process) {
		holders->unknown++;
	} else if (!idmap_get(&holders->seen, task_id(process))) {
		idmap_put(&holders->seen, task_id(process), process);
		buffer_printf(&holders->list, "%spid %u (%s)", holders->list.length ? ", " : "",
			      task_id(process), task_comm(process) ?: "?");
	}
	return 0;
}

/* Unless the driver can take a device away from its users, the kernel waits, unkillably. */
static void announce_holders(const struct device *device)
{
	enum rdma_driver_id driver = device_driver(device);
	struct holders holders = {};

	if (!privilege_has(CAP_NET_ADMIN) ||
	    (driver != RDMA_DRIVER_RXE && driver != RDMA_DRIVER_SIW))
		return;
	restrack_list(&(struct restrack_query){
		.kind = &restrack_ctx,
		.link.device = device,
		.handler = note_holder,
		.context = &holders,
	});
	if (holders.unknown)
		buffer_printf(&holders.list, "%s%u whose process cannot be seen from here",
			      holders.list.length ? ", " : "", holders.unknown);
	if (holders.list.length)
		print_notice("The kernel may wait for these to close %s: %s.", device->name,
			     buffer_string(&holders.list));
	idmap_clear(&holders.seen, NULL);
	buffer_free(&holders.list);
}

static int run_delete(struct request *request)
{
	const struct device *device = request->args[0].link.device;
	struct nldev_request message;
	int err;

	announce_holders(device);
	err = nldev_set(nldev_prepare(&message, RDMA_NLDEV_CMD_DELLINK, device, 0), NULL, NULL);
	if (err == -EINVAL && attrs_string(device->attrs, RDMA_NLDEV_ATTR_PARENT_NAME))
		return hint(err, "%s is a sub-device; 'rdma dev delete' removes it.", device->name);
	if (err == -EINVAL)
		return hint(err,
			    "%s was not made by 'rdma link add'; only its driver can remove it.",
			    device->name);
	return err;
}

static const struct param delete_params[] = {
	{ NULL, &arg_device, "the soft device to delete", PARAM_REQUIRED },
	{},
};

const struct command link_delete = { .help = "delete a soft device",
				     .run = run_delete,
				     .params = delete_params };
