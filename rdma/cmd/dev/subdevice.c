// SPDX-License-Identifier: GPL-2.0-only
/* rdma dev add and delete */
#include <net/if.h>

#include "base/error.h"
#include "cmd/dev/dev.h"
#include "kernel/netns.h"
#include "kernel/nldev.h"
#include "kernel/system.h"

enum {
	ADD_NAME,
	ADD_TYPE,
	ADD_PARENT
};

static int run_add(struct request *request)
{
	const struct device *parent = request->args[ADD_PARENT].link.device;
	struct nldev_request message;
	int err;

	/* When a namespace ends, the kernel moves its devices back to the host. */
	if (!netns_is_initial() && !system_setting(RDMA_NLDEV_SYS_ATTR_NETNS_MODE))
		return hint(fail("With a sub-device, %s would hang the kernel for good when this network namespace ends.",
				 parent->name),
			    "Add sub-devices only to the devices of the host's namespace.");
	nldev_prepare(&message, RDMA_NLDEV_CMD_NEWDEV, parent, 0);
	mnl_attr_put_strz(&message.header, RDMA_NLDEV_ATTR_DEV_NAME, request->args[ADD_NAME].word);
	mnl_attr_put_u8(&message.header, RDMA_NLDEV_ATTR_DEV_TYPE, RDMA_DEVICE_TYPE_SMI);
	err = nldev_set(&message.header, NULL, NULL);
	switch (-err) {
	case EINVAL:
		return hint(err, "This kernel has no sub-devices; they came with Linux 6.11.");
	case EOPNOTSUPP:
		return hint(err,
			    "%s cannot have sub-devices; they are for multi-plane InfiniBand adapters.",
			    parent->name);
	case EEXIST:
		return hint(err, "%s has a sub-device of this type already; see 'rdma dev'.",
			    parent->name);
	case ENFILE:
		return hint(err, "Another device has the name '%s'; choose a new one.",
			    request->args[ADD_NAME].word);
	default:
		return err;
	}
}

static int parse_device_type(struct arg *arg)
{
	if (strcasecmp(arg->word, "smi") == 0)
		return 0;
	return fail("Unknown device type '%s'. The only one is smi.", arg->word);
}

static const struct arg_kind arg_device_type = {
	.parse = parse_device_type,
	.choices = (const char *const[]){ "smi", NULL },
};

/* The kernel would silently cut a longer name. */
static const struct arg_kind arg_subdevice_name = { "NAME", arg_parse_device_name,
						    .max = IF_NAMESIZE - 1 };

static const struct param add_params[] = {
	[ADD_NAME] = { NULL, &arg_subdevice_name, "a name for the new device", PARAM_REQUIRED },
	[ADD_TYPE] = { "type", &arg_device_type, "the kind of sub-device", PARAM_REQUIRED },
	[ADD_PARENT] = { "parent", &arg_device, "the device to add it to", PARAM_REQUIRED },
	{},
};

const struct command dev_add = { .help = "add a sub-device", .run = run_add, .params = add_params };

static int run_delete(struct request *request)
{
	const struct device *device = request->args[0].link.device;
	struct nldev_request message;
	int err = nldev_set(nldev_prepare(&message, RDMA_NLDEV_CMD_DELDEV, device, 0), NULL, NULL);

	if (err == -EOPNOTSUPP || err == -EINVAL)
		return hint(err,
			    "%s is not a sub-device. 'rdma link delete' removes a soft device.",
			    device->name);
	return err;
}

static const struct param delete_params[] = {
	{ NULL, &arg_device, "the sub-device to delete", PARAM_REQUIRED },
	{},
};

const struct command dev_delete = { .help = "delete a sub-device",
				    .run = run_delete,
				    .params = delete_params };
