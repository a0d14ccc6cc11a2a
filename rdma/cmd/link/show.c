// SPDX-License-Identifier: GPL-2.0-only
/* rdma link show */
#include "cmd/commands.h"
#include "cmd/fields.h"
#include "kernel/sysfs.h"
#include "kernel/verbs.h"
#include "model/value_names.h"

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

static const struct names physical_state_names = { NAMES(physical_states), .otherwise = "UNKNOWN" };
static const struct names capability_names = { NAMES(capabilities), .otherwise = "UNKNOWN" };

static struct value get_link_layer(const struct record *record, const struct field *)
{
	return stable_text_value(sysfs_link_layer(record->device, record_port(record)));
}

static struct value get_rate(const struct record *record, const struct field *)
{
	return sysfs_port_rate(record);
}

static struct value get_mtu(const struct record *record, const struct field *)
{
	uint32_t port = record_port(record);
	uint16_t mtu = port <= UINT8_MAX ? verbs_facts(record->device, false)->mtus[port] : 0;

	return number_if(mtu, mtu);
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
	  .names = &physical_state_names },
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

const struct command link_show = {
	.help = "show ports",
	.run = run_on_ports,
	.visit = show_port,
	.params =
		(const struct param[]){ { .kind = &arg_ports, .help = "only this device or port" },
					{} },
	.records = &link_records,
};
