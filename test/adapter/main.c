// SPDX-License-Identifier: GPL-2.0-only
/*
 * A test-only device that looks like a two-port InfiniBand adapter, so that the
 * kernel's own code makes the replies that soft RoCE never causes. It moves no
 * data. The devices are hca0, hca1 and so on.
 *
 * Port 1 is active, at 100 Gb/s, with GIDs in slots 0, 2 and 5 of 8. Port 2 is
 * down, in the middle of link training, with a GID in slot 0.
 */
#include <linux/module.h>
#include <linux/pci.h>
#include <rdma/ib_mad.h>

#include "adapter.h"

#define MAX_DEVICES 64
#define GUID_BASE 0x0002c90300a00000ULL
#define SUBNET_PREFIX 0xfe80000000000000ULL
#define GID_SLOTS 8

static unsigned int devices = 1;
module_param(devices, uint, 0444);
MODULE_PARM_DESC(devices, "How many devices to register (1 to 64)");

static char *pci;
module_param(pci, charp, 0444);
MODULE_PARM_DESC(pci, "The address of a PCI device to pose as, such as 0000:00:02.0");

static bool like_efa;
module_param(like_efa, bool, 0444);
MODULE_PARM_DESC(like_efa, "Have no link layer and no protocol");

static struct adapter *adapters[MAX_DEVICES];
static struct device *parent;
static atomic_t registered;

/* Port 0 gives the node's GUID. */
static u64 guid_of(const struct adapter *adapter, u32 port)
{
	return GUID_BASE | adapter->number << 8 | port;
}

static int query_device(struct ib_device *device, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	*attr = (struct ib_device_attr){
		.sys_image_guid = device->node_guid,
		.device_cap_flags = IB_DEVICE_BAD_PKEY_CNTR | IB_DEVICE_SYS_IMAGE_GUID |
				    IB_DEVICE_RC_RNR_NAK_GEN | IB_DEVICE_MANAGED_FLOW_STEERING |
				    IB_DEVICE_RAW_SCATTER_FCS,
		.max_mr_size = U64_MAX,
		.max_qp = 131072,
		.max_cq = 65536,
		.max_mr = 262144,
		.max_pd = 32768,
		.max_srq = 4096,
	};
	return 0;
}

static void get_firmware(struct ib_device *device, char *version)
{
	strscpy(version, "20.31.1014", IB_FW_VERSION_NAME_MAX);
}

static int query_port(struct ib_device *device, u32 port, struct ib_port_attr *attr)
{
	attr->gid_tbl_len = GID_SLOTS;
	attr->pkey_tbl_len = 1;
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = IB_MTU_4096;
	attr->active_width = IB_WIDTH_4X;
	attr->port_cap_flags = IB_PORT_TRAP_SUP | IB_PORT_CM_SUP | IB_PORT_CLIENT_REG_SUP;
	if (port == 1) {
		attr->state = IB_PORT_ACTIVE;
		attr->phys_state = IB_PORT_PHYS_STATE_LINK_UP;
		attr->active_speed = IB_SPEED_EDR;
		attr->lid = 7 + to_adapter(device)->number;
		attr->sm_lid = 1;
	} else {
		attr->state = IB_PORT_DOWN;
		attr->phys_state = IB_PORT_PHYS_STATE_PORT_CONFIGURATION_TRAINING;
		attr->active_speed = IB_SPEED_SDR;
		attr->lid = 0xffff;
		attr->port_cap_flags2 = IB_PORT_LINK_SPEED_HDR_SUP | IB_PORT_LINK_SPEED_NDR_SUP;
	}
	return 0;
}

/* With no MAD support the core's own clients leave the device alone. */
static int get_port_immutable(struct ib_device *device, u32 port, struct ib_port_immutable *facts)
{
	facts->gid_tbl_len = GID_SLOTS;
	facts->pkey_tbl_len = 1;
	facts->core_cap_flags = like_efa ? 0 : RDMA_CORE_CAP_PROT_IB;
	return 0;
}

static enum rdma_link_layer get_link_layer(struct ib_device *device, u32 port)
{
	return like_efa ? IB_LINK_LAYER_UNSPECIFIED : IB_LINK_LAYER_INFINIBAND;
}

static int query_gid(struct ib_device *device, u32 port, int slot, union ib_gid *gid)
{
	/* Like a real adapter, it gives an empty slot as the prefix alone, or as zeroes. */
	memset(gid, 0, sizeof(*gid));
	if (slot == 0 || (port == 1 && (slot == 2 || slot == 5)))
		gid->global.interface_id =
			cpu_to_be64(guid_of(to_adapter(device), port) | slot << 4);
	if (gid->global.interface_id || slot == GID_SLOTS - 1)
		gid->global.subnet_prefix = cpu_to_be64(SUBNET_PREFIX);
	return 0;
}

static int query_pkey(struct ib_device *device, u32 port, u16 index, u16 *pkey)
{
	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}

static const struct ib_device_ops device_ops = {
	.owner = THIS_MODULE,
	.uverbs_abi_ver = 1,
	.query_device = query_device,
	.get_dev_fw_str = get_firmware,
	.query_port = query_port,
	.get_port_immutable = get_port_immutable,
	.get_link_layer = get_link_layer,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
};

static struct adapter *new_adapter(void)
{
	struct adapter *adapter = ib_alloc_device(adapter, ib);

	if (!adapter)
		return NULL;
	adapter->number = atomic_fetch_inc(&registered);
	mutex_init(&adapter->lock);
	xa_init_flags(&adapter->qps, XA_FLAGS_ALLOC);
	xa_init_flags(&adapter->counters, XA_FLAGS_ALLOC1);

	adapter->ib.node_type = like_efa ? RDMA_NODE_UNSPECIFIED : RDMA_NODE_IB_CA;
	adapter->ib.node_guid = cpu_to_be64(guid_of(adapter, 0));
	adapter->ib.phys_port_cnt = ADAPTER_PORTS;
	adapter->ib.num_comp_vectors = 1;
	adapter->ib.dev.parent = parent;
	ib_set_device_ops(&adapter->ib, &device_ops);
	return adapter;
}

/* Frees the adapter if it fails. */
static int register_adapter(struct adapter *adapter, const char *name)
{
	int error = ib_register_device(&adapter->ib, name, NULL);

	if (error)
		ib_dealloc_device(&adapter->ib);
	return error;
}

static void remove_device(struct ib_device *device)
{
	ib_unregister_device(device);
	ib_dealloc_device(device);
}

static struct ib_device *add_sub_device(struct ib_device *owner, enum rdma_nl_dev_type type,
					const char *name)
{
	struct adapter *adapter;
	int error;

	if (type != RDMA_DEVICE_TYPE_SMI)
		return ERR_PTR(-EOPNOTSUPP);
	adapter = new_adapter();
	if (!adapter)
		return ERR_PTR(-ENOMEM);
	error = register_adapter(adapter, name);
	return error ? ERR_PTR(error) : &adapter->ib;
}

static const struct ib_device_ops sub_device_ops = {
	.add_sub_dev = add_sub_device,
	.del_sub_dev = remove_device,
};

static int add_adapter(struct adapter **slot)
{
	struct adapter *adapter = new_adapter();
	int error;

	if (!adapter)
		return -ENOMEM;
	ib_set_device_ops(&adapter->ib, &sub_device_ops);
	ib_set_device_ops(&adapter->ib, &adapter_object_ops);
	ib_set_device_ops(&adapter->ib, &adapter_counter_ops);
	ib_set_device_ops(&adapter->ib, &adapter_sysfs_ops);
	error = register_adapter(adapter, "hca%d");
	if (!error)
		*slot = adapter;
	return error;
}

static void remove_adapters(void)
{
	for (unsigned int i = 0; i < MAX_DEVICES && adapters[i]; i++)
		remove_device(&adapters[i]->ib);
	put_device(parent);
}

static int __init add_adapters(void)
{
	int error = 0;

	if (devices < 1 || devices > MAX_DEVICES)
		return -EINVAL;
	if (pci) {
		parent = bus_find_device_by_name(&pci_bus_type, NULL, pci);
		if (!parent)
			return -ENODEV;
	}
	for (unsigned int i = 0; i < devices && !error; i++)
		error = add_adapter(&adapters[i]);
	if (error)
		remove_adapters();
	return error;
}

module_init(add_adapters);
module_exit(remove_adapters);
MODULE_DESCRIPTION("A make-believe InfiniBand adapter for testing the rdma command");
MODULE_LICENSE("GPL");
