// SPDX-License-Identifier: GPL-2.0-only
/* Hardware counters, as far as all drivers keep them alike. */
#include "adapter.h"

int stat_index(const struct stat_table *table, const char *name)
{
	return table ? match_string(table->names, table->count, name) : -EINVAL;
}

#if SINCE(5, 16)
struct rdma_hw_stats *alloc_stats(struct stat_table *table)
{
	int first_optional = table->count - table->optional;
	struct rdma_hw_stats *stats;

	for (int i = 0; i < table->count; i++) {
		table->descs[i].name = table->names[i];
		table->descs[i].flags = i < first_optional ? 0 : IB_STAT_FLAG_OPTIONAL;
	}
	stats = rdma_alloc_hw_stats_struct(table->descs, table->count,
					   RDMA_HW_STATS_DEFAULT_LIFESPAN);
	if (stats)
		bitmap_set(stats->is_disabled, first_optional, table->optional);
	return stats;
}
#else
struct rdma_hw_stats *alloc_stats(struct stat_table *table)
{
	return rdma_alloc_hw_stats_struct(table->names, table->count - table->optional,
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}
#endif

/* Port 0 is the device itself. */
static struct rdma_hw_stats *alloc_port_stats(struct ib_device *device, port_number port)
{
	return port ? alloc_stats(to_adapter(device)->port_stats) : NULL;
}

int get_port_stats(struct ib_device *device, struct rdma_hw_stats *stats, port_number port,
		   int index)
{
	struct adapter *adapter = to_adapter(device);

	guard(mutex)(&adapter->lock);
	settle_streams(adapter);
	memcpy(stats->value, port_of(device, port)->stats, stats->num_counters * sizeof(u64));
	return stats->num_counters;
}

const struct ib_device_ops port_stats_ops = {
#if SINCE(5, 14)
	.alloc_hw_port_stats = alloc_port_stats,
#else
	.alloc_hw_stats = alloc_port_stats,
#endif
	.get_hw_stats = get_port_stats,
};

#if SINCE(6, 15)
static void init_counter(struct rdma_counter *counter)
{
}
#endif

const struct ib_device_ops qp_counter_ops = {
#if SINCE(6, 15)
	.counter_init = init_counter,
	.size_rdma_counter = sizeof(struct rdma_counter),
#endif
};
