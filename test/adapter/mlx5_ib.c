// SPDX-License-Identifier: GPL-2.0-only
/* A two-port mlx5 adapter on InfiniBand. Follows drivers/infiniband/hw/mlx5/main.c. */
#include "mlx5.h"

#define PORTS 2

#if SINCE(6, 11)
/* As on a multi-plane adapter: one device at most, for subnet management alone. */
static struct ib_device *add_sub_device(struct ib_device *owner, enum rdma_nl_dev_type type,
					const char *name)
{
	struct adapter *adapter;
	int error;

	if (type != RDMA_DEVICE_TYPE_SMI)
		return ERR_PTR(-EOPNOTSUPP);
	if (to_adapter(owner)->has_sub_device)
		return ERR_PTR(-EEXIST);
	adapter = adapter_new(&mlx5_ib, owner->dev.parent);
	if (!adapter)
		return ERR_PTR(-ENOMEM);
	error = adapter_add_ports(adapter, PORTS);
	if (error) {
		adapter_free(adapter);
		return ERR_PTR(error);
	}
	ib_set_device_ops(&adapter->ib, &infiniband_ops);
	error = adapter_register(adapter, name);
	if (error)
		return ERR_PTR(error);
	to_adapter(owner)->has_sub_device = true;
	return &adapter->ib;
}

static void remove_sub_device(struct ib_device *device)
{
	to_adapter(device->parent)->has_sub_device = false;
	adapter_remove(device);
}
#endif

static int init(struct adapter *adapter)
{
#if SINCE(6, 11)
	adapter->ib.ops.add_sub_dev = add_sub_device;
	adapter->ib.ops.del_sub_dev = remove_sub_device;
#endif
	ib_set_device_ops(&adapter->ib, &infiniband_ops);
	mlx5_init_objects(adapter);
	mlx5_init_counters(adapter, false);
	return adapter_add_ports(adapter, PORTS);
}

const struct personality mlx5_ib = {
	.name = "mlx5_ib",
	.firmware = "20.31.1014",
	.init = init,
	.count_traffic = mlx5_count_traffic,
	.count_event = mlx5_count_event,
};
