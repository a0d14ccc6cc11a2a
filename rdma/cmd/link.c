// SPDX-License-Identifier: GPL-2.0-only
/* rdma link */
#include <net/if.h>
#include <unistd.h>

#include "base/error.h"
#include "base/idmap.h"
#include "cmd/commands.h"
#include "cmd/fields.h"
#include "cmd/link.h"
#include "kernel/owner.h"
#include "kernel/restrack.h"
#include "kernel/sysfs.h"
#include "kernel/verbs.h"
#include "output/stdout.h"

static const char *const states[] = {
	"NOP", [PORT_DOWN] = "DOWN", "INIT", "ARMED", [PORT_ACTIVE] = "ACTIVE", "ACTIVE_DEFER",
};

static const char *const physical_states[] = {
	"NOP",
	"SLEEP",
	"POLLING",
	"DISABLED",
	"CONFIG_TRAINING",
	"LINK_UP",
	"LINK_ERROR_RECOVER",
	"PHY_TEST",
	[9] = "OPA_OFFLINE",
	[11] = "OPA_TEST",
};

/* Scripts match these names, misspelt or not. */
static const char *const capabilities[] = {
	"RESERVED",
	"SM",
	"NOTICE",
	"TRAP",
	"OPT_IPD",
	"AUTO_MIGR",
	"SL_MAP",
	"MKEY_NVRAM",
	"PKEY_NVRAM",
	"LED_INFO",
	"SM_DISABLED",
	"SYS_IMAGE_GUID",
	"PKEY_SW_EXT_PORT_TRAP",
	"CABLE_INFO",
	"EXTENDED_SPEEDS",
	"CAP_MASK2",
	[16] = "CM",
	"SNMP_TUNNEL",
	"REINIT",
	"DEVICE_MGMT",
	"VENDOR_CLASS",
	"DR_NOTICE",
	"CAP_MASK_NOTICE",
	"BOOT_MGMT",
	"LINK_LATENCY",
	"CLIENT_REG",
	"OTHER_LOCAL_CHANGES",
	"LINK_SPPED_WIDTH",
	"VENDOR_SPECIFIC_MADS",
	"MULT_PKER_TRAP",
	"MULT_FDB",
	"HIERARCHY_INFO",
	[32] = "SET_NODE_DESC",
	"EXT_INFO",
	"VIRT",
	"SWITCH_POR_STATE_TABLE",
	"LINK_WIDTH_2X",
	"LINK_SPEED_HDR",
	[42] = "LINK_SPEED_NDR",
	"EXTENDED_SPEEDS2",
	"LINK_SPEED_XDR",
};

static enum tone tone_of_state(uint64_t state)
{
	if (state == PORT_ACTIVE)
		return TONE_GOOD;
	return state == PORT_DOWN ? TONE_BAD : TONE_WARNING;
}

const struct names port_state_names = { NAMES(states), "UNKNOWN", .tone = tone_of_state };
const struct names port_physical_state_names = { NAMES(physical_states), .otherwise = "UNKNOWN" };
static const struct names capability_names = { NAMES(capabilities), .otherwise = "UNKNOWN" };

static uint32_t port_of(const struct record *record)
{
	return attrs_number_or(record->attrs, RDMA_NLDEV_ATTR_PORT_INDEX, 0);
}

static int get_link_layer(const struct record *record, UNUSED const struct field *field,
			  struct value *value)
{
	*value = stable_text_value(sysfs_link_layer(record->device, port_of(record)));
	return 0;
}

static int get_rate(const struct record *record, UNUSED const struct field *field,
		    struct value *value)
{
	*value = sysfs_port_rate(record->device, port_of(record));
	return 0;
}

static int get_mtu(const struct record *record, UNUSED const struct field *field,
		   struct value *value)
{
	*value = verbs_port_mtu(record->device, port_of(record));
	return 0;
}

static const struct field fields[] = {
	LINK_HEAD,
	{ "subnet_prefix", FORMAT_GUID, "InfiniBand subnet",
	  .attr = RDMA_NLDEV_ATTR_SUBNET_PREFIX },
	{ "lid", FORMAT_UINT, "address on that subnet", .attr = RDMA_NLDEV_ATTR_LID },
	{ "sm_lid", FORMAT_UINT, "address of the subnet manager", .attr = RDMA_NLDEV_ATTR_SM_LID },
	{ "lmc", FORMAT_UINT, "LID mask count", .attr = RDMA_NLDEV_ATTR_LMC },
	{ "state", FORMAT_ENUM, "logical state", .attr = RDMA_NLDEV_ATTR_PORT_STATE,
	  .names = &port_state_names },
	{ "physical_state", FORMAT_ENUM, "physical state", .attr = RDMA_NLDEV_ATTR_PORT_PHYS_STATE,
	  .names = &port_physical_state_names },
	{ "netdev", FORMAT_STRING, "network interface", .attr = RDMA_NLDEV_ATTR_NDEV_NAME },
	{ "netdev_index", FORMAT_UINT, "index of that interface",
	  .attr = RDMA_NLDEV_ATTR_NDEV_INDEX, .detail = 1, .flags = FIELD_JSON_ALWAYS },
	{ "caps", FORMAT_FLAGS, "capabilities", .attr = RDMA_NLDEV_ATTR_CAP_FLAGS,
	  .names = &capability_names, .detail = 1, .text = "\ncaps: <%>", .separator = ", " },
	{ "link_layer", FORMAT_STRING, "InfiniBand or Ethernet", .get = get_link_layer,
	  .detail = 1 },
	{ "rate", FORMAT_RATE, "speed of the link", .get = get_rate, .detail = 1 },
	{ "mtu", FORMAT_UINT, "largest RDMA payload in a packet", .get = get_mtu, .detail = 1 },
	{},
};

static const struct record_type link_records = { "link", fields, .unfiltered = true };

static int show_port(struct request *request, const struct selection *link)
{
	return device_query(link->device, link->port, RDMA_NLDEV_CMD_PORT_GET, request_emit,
			    request);
}

static int run_show(struct request *request)
{
	const struct arg *link = &request->args[0];

	if (link->link.portless)
		return hint(fail("Wrong device name"), "'%s' is not a port; write DEV or DEV/PORT.",
			    link->word);
	return request_each_port(request, &link->link, show_port);
}

static const struct command show = {
	.help = "show ports",
	.run = run_show,
	.params = (const struct param[]){ { .kind = &arg_link, .help = "only this device or port" },
					  {} },
	.records = &link_records,
};

enum {
	ADD_NAME,
	ADD_TYPE,
	ADD_NETDEV
};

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
		return hint(err,
			    "This kernel has no module for link type '%s', or that type cannot use %s. The types are rxe (module rdma_rxe) and siw (module siw).",
			    type, netdev);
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

static const struct command add = {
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

/* A soft driver cannot take a device away from its users, so the kernel waits, unkillably. */
static void announce_holders(const struct device *device)
{
	enum rdma_driver_id driver = device_driver(device);
	struct holders holders = {};

	if (geteuid() != 0 || (driver != RDMA_DRIVER_RXE && driver != RDMA_DRIVER_SIW))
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
		print_notice("Waiting for these to close %s: %s.", device->name,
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

static const struct command delete = { .help = "delete a soft device",
				       .run = run_delete,
				       .params = delete_params };

static const struct keyword keywords[] = {
	{ "add", .command = &add },
	{ "delete", .command = &delete },
	{ "show", .command = &show },
	{ "list", .command = &show, .is_alias = true },
	{},
};

const struct command cmd_link = {
	.help = "ports, and soft RoCE and iWARP devices",
	.keywords = keywords,
	.noun = "link command",
	.implied = &show,
};
