// SPDX-License-Identifier: GPL-2.0-only
/* Hardware counters of ports, QPs and MRs, kept the way mlx5 keeps them. */
#include <linux/module.h>
#include <rdma/rdma_counter.h>
#include <rdma/rdma_netlink.h>

#include "adapter.h"

#define SPARE_STATS 200

static bool many_stats;
module_param(many_stats, bool, 0444);
MODULE_PARM_DESC(many_stats, "Have more counters than fit an nldev reply, as hfi1 may");

static const struct rdma_stat_desc stat_names[STAT_COUNT] = {
	[STAT_SENT_PKTS] = { .name = "sent_pkts" },
	[STAT_SENT_BYTES] = { .name = "sent_bytes" },
	[STAT_OUT_OF_SEQUENCE] = { .name = "out_of_sequence" },
	[STAT_NP_CNP_SENT] = { .name = "np_cnp_sent" },
	[STAT_CC_RX_CE_PKTS] = { .name = "cc_rx_ce_pkts", .flags = IB_STAT_FLAG_OPTIONAL },
	[STAT_CC_RX_CNP_PKTS] = { .name = "cc_rx_cnp_pkts", .flags = IB_STAT_FLAG_OPTIONAL },
	[STAT_CC_TX_CNP_PKTS] = { .name = "cc_tx_cnp_pkts", .flags = IB_STAT_FLAG_OPTIONAL },
};

static struct rdma_hw_stats *alloc_spare_stats(void)
{
	static char names[SPARE_STATS][sizeof("spare999")];
	static struct rdma_stat_desc spares[SPARE_STATS];

	for (int i = 0; i < SPARE_STATS; i++) {
		snprintf(names[i], sizeof(names[i]), "spare%d", i);
		spares[i].name = names[i];
	}
	return rdma_alloc_hw_stats_struct(spares, SPARE_STATS, 0);
}

static struct rdma_hw_stats *alloc_port_stats(struct ib_device *device, u32 port)
{
	struct rdma_hw_stats *stats;

	if (many_stats)
		return alloc_spare_stats();
	stats = rdma_alloc_hw_stats_struct(stat_names, STAT_COUNT, 0);
	if (stats)
		bitmap_set(stats->is_disabled, STAT_CC_RX_CE_PKTS, STAT_COUNT - STAT_CC_RX_CE_PKTS);
	return stats;
}

static int get_port_stats(struct ib_device *device, struct rdma_hw_stats *stats, u32 port,
			  int index)
{
	struct adapter *adapter = to_adapter(device);

	guard(mutex)(&adapter->lock);
	memcpy(stats->value, adapter->ports[port - 1].stats, STAT_COUNT * sizeof(u64));
	return stats->num_counters;
}

static int switch_optional(struct ib_device *device, u32 port, unsigned int index, bool enable)
{
	return 0;
}

static struct rdma_hw_stats *alloc_counter_stats(struct rdma_counter *counter)
{
	return alloc_port_stats(counter->device, counter->port);
}

/* A counter gets its id, and its place in the hardware, with its first QP. */
static int bind_qp(struct rdma_counter *counter, struct ib_qp *qp)
{
	struct adapter *adapter = to_adapter(qp->device);

	guard(mutex)(&adapter->lock);
	if (!counter->id) {
		u64 *stats = kcalloc(STAT_COUNT, sizeof(*stats), GFP_KERNEL);

		if (!stats ||
		    xa_alloc(&adapter->counters, &counter->id, stats, xa_limit_16b, GFP_KERNEL)) {
			kfree(stats);
			return -ENOMEM;
		}
	}
	to_adapter_qp(qp)->counter_stats = xa_load(&adapter->counters, counter->id);
	qp->counter = counter;
	return 0;
}

static int unbind_qp(struct ib_qp *qp)
{
	guard(mutex)(&to_adapter(qp->device)->lock);
	to_adapter_qp(qp)->counter_stats = NULL;
	qp->counter = NULL;
	return 0;
}

static int update_counter_stats(struct rdma_counter *counter)
{
	struct adapter *adapter = to_adapter(counter->device);
	const u64 *stats;

	guard(mutex)(&adapter->lock);
	stats = xa_load(&adapter->counters, counter->id);
	if (stats)
		memcpy(counter->stats->value, stats, STAT_COUNT * sizeof(*stats));
	return 0;
}

static int free_counter(struct rdma_counter *counter)
{
	struct adapter *adapter = to_adapter(counter->device);

	guard(mutex)(&adapter->lock);
	if (counter->id)
		kfree(xa_erase(&adapter->counters, counter->id));
	return 0;
}

static int fill_mr_stats(struct sk_buff *msg, struct ib_mr *mr)
{
	struct nlattr *nest = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);

	if (!nest)
		return -EMSGSIZE;
	if (rdma_nl_stat_hwcounter_entry(msg, "page_faults", 3) ||
	    rdma_nl_stat_hwcounter_entry(msg, "page_invalidations", 1)) {
		nla_nest_cancel(msg, nest);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, nest);
	return 0;
}

/* Counts in the bound counter or in the port, never both: the core adds them up. */
int adapter_send(struct adapter *adapter, u32 qpn, u64 packets, u64 bytes)
{
	struct adapter_port *port;
	struct adapter_qp *qp;
	u64 *stats;

	guard(mutex)(&adapter->lock);
	qp = xa_load(&adapter->qps, qpn);
	if (!qp || !qp->ib.port)
		return -ENOENT;
	port = &adapter->ports[qp->ib.port - 1];
	port->counters[PORT_XMIT_PACKETS] += packets;
	port->counters[PORT_XMIT_DATA] += bytes / 4;
	stats = qp->counter_stats ?: port->stats;
	stats[STAT_SENT_PKTS] += packets;
	stats[STAT_SENT_BYTES] += bytes;
	return 0;
}

int adapter_set_stat(struct adapter *adapter, u32 port, const char *name, u64 value)
{
	guard(mutex)(&adapter->lock);
	for (unsigned int i = 0; i < STAT_COUNT; i++) {
		if (!strcmp(name, stat_names[i].name)) {
			adapter->ports[port - 1].stats[i] = value;
			return 0;
		}
	}
	return -ENOENT;
}

const struct ib_device_ops adapter_counter_ops = {
	.alloc_hw_port_stats = alloc_port_stats,
	.get_hw_stats = get_port_stats,
	.modify_hw_stat = switch_optional,
	.counter_alloc_stats = alloc_counter_stats,
	.counter_bind_qp = bind_qp,
	.counter_unbind_qp = unbind_qp,
	.counter_update_stats = update_counter_stats,
	.counter_dealloc = free_counter,
	.fill_stat_mr_entry = fill_mr_stats,
};
