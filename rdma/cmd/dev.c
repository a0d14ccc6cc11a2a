// SPDX-License-Identifier: GPL-2.0-only
/* rdma dev */
#include <fcntl.h>
#include <limits.h>
#include <net/if.h>
#include <unistd.h>

#include "base/error.h"
#include "base/number.h"
#include "cmd/commands.h"
#include "cmd/fields.h"
#include "cmd/system.h"
#include "kernel/sysfs.h"

static const char *const node_types[] = {
	"unknown", "ca", "switch", "router", "rnic", "usnic", "usnic_udp", "unspecified",
};

static const char *const device_types[] = { [RDMA_DEVICE_TYPE_SMI] = "smi" };

/* Scripts match these names, misspelt or not. */
static const char *const capabilities[] = {
	"RESIZE_MAX_WR",
	"BAD_PKEY_CNTR",
	"BAD_QKEY_CNTR",
	"RAW_MULTI",
	"AUTO_PATH_MIG",
	"CHANGE_PHY_PORT",
	"UD_AV_PORT_ENFORCE_PORT_ENFORCE",
	"CURR_QP_STATE_MOD",
	"SHUTDOWN_PORT",
	"INIT_TYPE",
	"PORT_ACTIVE_EVENT",
	"SYS_IMAGE_GUID",
	"RC_RNR_NAK_GEN",
	"SRQ_RESIZE",
	"N_NOTIFY_CQ",
	"LOCAL_DMA_LKEY",
	[17] = "MEM_WINDOW",
	"UD_IP_CSUM",
	"UD_TSO",
	"XRC",
	"MEM_MGT_EXTENSIONS",
	"BLOCK_MULTICAST_LOOPBACK",
	"MEM_WINDOW_TYPE_2A",
	"MEM_WINDOW_TYPE_2B",
	"RC_IP_CSUM",
	"RAW_IP_CSUM",
	"CROSS_CHANNEL",
	[29] = "MANAGED_FLOW_STEERING",
	"SIGNATURE_HANDOVER",
	"ON_DEMAND_PAGING",
	[32] = "SG_GAPS_REG",
	"VIRTUAL_FUNCTION",
	"RAW_SCATTER_FCS",
	"RDMA_NETDEV_OPA_VNIC",
	"PCI_WRITE_END_PADDING",
	[38] = "FLUSH_GLOBAL",
	"FLUSH_PERSISTENT",
	"ATOMIC_WRITE",
};

static const struct names node_type_names = { NAMES(node_types), .otherwise = "unknown" };
static const struct names device_type_names = { NAMES(device_types), .otherwise = "unknown" };
static const struct names capability_names = { NAMES(capabilities), .otherwise = "UNKNOWN" };

static int get_pci(const struct record *record, UNUSED const struct field *field,
		   struct value *value)
{
	static char *address;

	free(address);
	address = sysfs_pci_address(record->device);
	*value = text_value(address);
	return 0;
}

static int get_numa_node(const struct record *record, UNUSED const struct field *field,
			 struct value *value)
{
	*value = sysfs_numa_node(record->device);
	return 0;
}

static const struct field fields[] = {
	INDEX_HEAD,
	{ "node_type", FORMAT_ENUM, "kind of node", .attr = RDMA_NLDEV_ATTR_DEV_NODE_TYPE,
	  .names = &node_type_names },
	{ "protocol", FORMAT_STRING, "ib, roce, iw, opa or usnic",
	  .attr = RDMA_NLDEV_ATTR_DEV_PROTOCOL },
	{ "fw", FORMAT_STRING, "firmware version", .attr = RDMA_NLDEV_ATTR_FW_VERSION },
	{ "node_guid", FORMAT_GUID, "GUID of the node", .attr = RDMA_NLDEV_ATTR_NODE_GUID },
	{ "sys_image_guid", FORMAT_GUID, "GUID of the system image",
	  .attr = RDMA_NLDEV_ATTR_SYS_IMAGE_GUID },
	{ "type", FORMAT_ENUM, "kind of sub-device", .attr = RDMA_NLDEV_ATTR_DEV_TYPE,
	  .names = &device_type_names },
	{ "parent", FORMAT_STRING, "parent of a sub-device", .attr = RDMA_NLDEV_ATTR_PARENT_NAME },
	{ "adaptive-moderation", FORMAT_BOOL, "whether kernel CQs tune their interrupt rate",
	  .attr = RDMA_NLDEV_ATTR_DEV_DIM, .detail = 1 },
	{ "caps", FORMAT_FLAGS, "capabilities", .attr = RDMA_NLDEV_ATTR_CAP_FLAGS,
	  .names = &capability_names, .detail = 1, .text = "\ncaps: <%>", .separator = ", " },
	{ "pci", FORMAT_STRING, "PCI address", .get = get_pci, .detail = 1 },
	{ "numa_node", FORMAT_UINT, "NUMA node", .get = get_numa_node, .detail = 1 },
	{},
};

static const struct record_type dev_records = { "dev", fields, .unfiltered = true };

static int show_device(struct request *request, const struct selection *link)
{
	struct record record = { .device = link->device };

	record_set_attrs(&record, link->device->attrs);
	return request_emit(&record, request);
}

static int run_show(struct request *request)
{
	return request_each_device(request, &request->args[0].link, show_device);
}

static const struct command show = {
	.help = "show devices",
	.run = run_show,
	.params = (const struct param[]){ { .kind = &arg_device, .help = "only this device" }, {} },
	.records = &dev_records,
};

enum {
	SET_DEVICE,
	SET_NAME,
	SET_NETNS,
	SET_MODERATION
};

/* A name in /var/run/netns, a path, or a process. */
static int open_namespace(const char *name)
{
	AUTO_FREE char *named = xasprintf("%s%s", strchr(name, '/') ? "" : "/var/run/netns/", name);
	uint64_t pid;
	bool may_be_pid = number_parse(name, &pid);
	int fd = open(named, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0 && errno == ENOENT && may_be_pid) {
		AUTO_FREE char *of_process = xasprintf("/proc/%s/ns/net", name);

		fd = open(of_process, O_RDONLY | O_CLOEXEC);
	}
	return fd >= 0 ? fd : fail_errno(-errno, "Cannot open network namespace \"%s\"", name);
}

static int move_to_namespace(struct nlmsghdr *message, const struct device *device,
			     const char *name)
{
	int fd = open_namespace(name), err;

	if (fd < 0)
		return fd;
	mnl_attr_put_u32(message, RDMA_NLDEV_NET_NS_FD, fd);
	err = nldev_set(message, NULL, NULL);
	close(fd);

	if (err == -EOPNOTSUPP && system_setting(RDMA_NLDEV_SYS_ATTR_NETNS_MODE))
		return hint(err,
			    "All network namespaces share the devices; first run 'rdma system set netns exclusive'.");
	if (err == -EOPNOTSUPP)
		return hint(err, "The driver of %s cannot change network namespace.", device->name);
	if (err == -EINVAL)
		return hint(err, "'%s' is not a network namespace; see 'ip netns list'.", name);
	return err;
}

static int run_set(struct request *request)
{
	const struct arg *args = request->args;
	const struct device *device = args[SET_DEVICE].link.device;
	struct nldev_request message;
	struct nlmsghdr *header = nldev_prepare(&message, RDMA_NLDEV_CMD_SET, device, 0);
	int err;

	if (args[SET_NETNS].given)
		return move_to_namespace(header, device, args[SET_NETNS].word);
	if (args[SET_NAME].given)
		mnl_attr_put_strz(header, RDMA_NLDEV_ATTR_DEV_NAME, args[SET_NAME].word);
	else
		mnl_attr_put_u8(header, RDMA_NLDEV_ATTR_DEV_DIM, args[SET_MODERATION].number);
	err = nldev_set(header, NULL, NULL);
	if (err == -EEXIST)
		return hint(err,
			    "Another device has the name '%s', perhaps in another network namespace.",
			    args[SET_NAME].word);
	return err;
}

static const struct arg_kind arg_namespace = { "nsname|PATH|PID", arg_parse_name, .max = PATH_MAX };

static const struct param set_params[] = {
	[SET_DEVICE] = { NULL, &arg_device, "the device to change", PARAM_REQUIRED },
	[SET_NAME] = { "name", &arg_new_device_name, "its new name", PARAM_ONE_OF },
	[SET_NETNS] = { "netns", &arg_namespace, "the network namespace to move it to",
			PARAM_ONE_OF },
	[SET_MODERATION] = { "adaptive-moderation", &arg_on_off,
			     "whether kernel CQs tune their interrupt rate", PARAM_ONE_OF },
	{},
};

static const struct command set = {
	.help = "rename, move or tune a device",
	.run = run_set,
	.params = set_params,
	.help_if_bare = true,
};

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

	nldev_prepare(&message, RDMA_NLDEV_CMD_NEWDEV, parent, 0);
	mnl_attr_put_strz(&message.header, RDMA_NLDEV_ATTR_DEV_NAME, request->args[ADD_NAME].word);
	mnl_attr_put_u8(&message.header, RDMA_NLDEV_ATTR_DEV_TYPE, RDMA_DEVICE_TYPE_SMI);
	err = nldev_set(&message.header, NULL, NULL);
	if (err == -EOPNOTSUPP || err == -EINVAL)
		return hint(err, "Sub-devices need Linux 6.11, and a driver for %s that has them.",
			    parent->name);
	return err;
}

static int parse_device_type(struct arg *arg)
{
	if (strcasecmp(arg->word, device_types[RDMA_DEVICE_TYPE_SMI]) == 0)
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

static const struct command add = { .help = "add a sub-device",
				    .run = run_add,
				    .params = add_params };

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

static const struct command delete = { .help = "delete a sub-device",
				       .run = run_delete,
				       .params = delete_params };

static const struct keyword keywords[] = {
	{ "add", .command = &add },   { "delete", .command = &delete },
	{ "show", .command = &show }, { "list", .command = &show, .is_alias = true },
	{ "set", .command = &set },   {},
};

const struct command cmd_dev = {
	.help = "devices: show, rename, move between namespaces",
	.keywords = keywords,
	.noun = "dev command",
	.implied = &show,
};
