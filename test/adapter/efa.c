// SPDX-License-Identifier: GPL-2.0-only
/*
 * Amazon's Elastic Fabric Adapter: one port with one GID, no link layer and no protocol.
 * Follows drivers/infiniband/hw/efa/efa_verbs.c.
 */
#include "adapter.h"

static const char *const names[] = {
	"tx_bytes",
	"tx_pkts",
	"rx_bytes",
	"rx_pkts",
	"rx_drops",
	"send_bytes",
	"send_wrs",
	"recv_bytes",
	"recv_wrs",
	"rdma_read_wrs",
	"rdma_read_bytes",
	"rdma_read_wr_err",
	"rdma_read_resp_bytes",
	"rdma_write_wrs",
	"rdma_write_bytes",
	"rdma_write_wr_err",
	"rdma_write_recv_bytes",
	"retrans_bytes",
	"retrans_pkts",
	"retrans_timeout_events",
	"unresponsive_remote_events",
	"impaired_remote_conn_events",
};

static struct stat_table stats = { STAT_TABLE(names) };

static int query_port(struct ib_device *device, port_number port, struct ib_port_attr *attr)
{
	attr->lmc = 1;
	attr->state = IB_PORT_ACTIVE;
	attr->phys_state = IB_PORT_PHYS_STATE_LINK_UP;
	attr->gid_tbl_len = 1;
	attr->pkey_tbl_len = 1;
	attr->active_speed = IB_SPEED_EDR;
	attr->active_width = IB_WIDTH_4X;
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = IB_MTU_4096;
	return 0;
}

static int get_port_immutable(struct ib_device *device, port_number port,
			      struct ib_port_immutable *facts)
{
	facts->gid_tbl_len = 1;
	facts->pkey_tbl_len = 1;
	return 0;
}

static enum rdma_link_layer get_link_layer(struct ib_device *device, port_number port)
{
	return IB_LINK_LAYER_UNSPECIFIED;
}

static const struct ib_device_ops efa_ops = {
	.driver_id = RDMA_DRIVER_EFA,
	.query_port = query_port,
	.get_port_immutable = get_port_immutable,
	.get_link_layer = get_link_layer,
};

static int init(struct adapter *adapter)
{
	adapter->ib.node_type = RDMA_NODE_UNSPECIFIED;
	adapter->ib.ops.query_gid = infiniband_ops.query_gid;
	adapter->port_stats = &stats;
	control_add_port_files(adapter, false);
	ib_set_device_ops(&adapter->ib, &efa_ops);
	ib_set_device_ops(&adapter->ib, &port_stats_ops);
	return adapter_add_ports(adapter, 1);
}

const struct personality efa = { .name = "efa", .firmware = "", .init = init };
