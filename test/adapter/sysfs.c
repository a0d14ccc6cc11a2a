// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files under /sys/class/infiniband/DEV, most of which a test may write:
 *
 *   send                    "LQPN PACKETS BYTES": count as if that QP had sent them
 *   ports/N/set_hw_counter  "NAME VALUE"
 *   ports/N/counters/NAME   the InfiniBand port counters. On port 2, port_xmit_wait
 *                           reads "N/A (no PMA)" and symbol_error fails with EIO.
 */
#include <rdma/ib_sysfs.h>

#include "adapter.h"

struct port_counter_file {
	struct ib_port_attribute attribute;
	enum adapter_port_counter counter;
};

static enum adapter_port_counter counter_of(struct ib_port_attribute *attribute)
{
	return container_of(attribute, struct port_counter_file, attribute)->counter;
}

static ssize_t show_counter(struct ib_device *device, u32 port, struct ib_port_attribute *attribute,
			    char *text)
{
	enum adapter_port_counter counter = counter_of(attribute);
	struct adapter *adapter = to_adapter(device);

	if (port == 2 && counter == PORT_XMIT_WAIT)
		return sysfs_emit(text, "N/A (no PMA)\n");
	if (port == 2 && counter == PORT_SYMBOL_ERROR)
		return -EIO;
	guard(mutex)(&adapter->lock);
	return sysfs_emit(text, "%llu\n", adapter->ports[port - 1].counters[counter]);
}

static ssize_t store_counter(struct ib_device *device, u32 port,
			     struct ib_port_attribute *attribute, const char *text, size_t size)
{
	struct adapter *adapter = to_adapter(device);

	guard(mutex)(&adapter->lock);
	return kstrtou64(text, 0, &adapter->ports[port - 1].counters[counter_of(attribute)]) ?:
											       size;
}

#define PORT_COUNTER(name, index)                                                              \
	(&(struct port_counter_file){ __ATTR(name, 0644, show_counter, store_counter), index } \
		  .attribute.attr)

static struct attribute *counter_files[] = {
	PORT_COUNTER(port_xmit_data, PORT_XMIT_DATA),
	PORT_COUNTER(port_rcv_data, PORT_RCV_DATA),
	PORT_COUNTER(port_xmit_packets, PORT_XMIT_PACKETS),
	PORT_COUNTER(port_rcv_packets, PORT_RCV_PACKETS),
	PORT_COUNTER(port_rcv_errors, PORT_RCV_ERRORS),
	PORT_COUNTER(port_xmit_discards, PORT_XMIT_DISCARDS),
	PORT_COUNTER(port_xmit_wait, PORT_XMIT_WAIT),
	PORT_COUNTER(symbol_error, PORT_SYMBOL_ERROR),
	PORT_COUNTER(link_downed, PORT_LINK_DOWNED),
	NULL,
};

static ssize_t set_hw_counter_store(struct ib_device *device, u32 port,
				    struct ib_port_attribute *attribute, const char *text,
				    size_t size)
{
	char name[32];
	u64 value;

	if (sscanf(text, "%31s %llu", name, &value) != 2)
		return -EINVAL;
	return adapter_set_stat(to_adapter(device), port, name, value) ?: size;
}
static IB_PORT_ATTR_WO(set_hw_counter);

static ssize_t send_store(struct device *device, struct device_attribute *attribute,
			  const char *text, size_t size)
{
	u64 packets, bytes;
	u32 qpn;

	if (sscanf(text, "%u %llu %llu", &qpn, &packets, &bytes) != 3)
		return -EINVAL;
	return adapter_send(to_adapter(rdma_device_to_ibdev(device)), qpn, packets, bytes) ?: size;
}
static DEVICE_ATTR_WO(send);

static struct attribute *port_files[] = { &ib_port_attr_set_hw_counter.attr, NULL };
static struct attribute *device_files[] = { &dev_attr_send.attr, NULL };

static const struct attribute_group counter_group = { .name = "counters", .attrs = counter_files };
static const struct attribute_group port_group = { .attrs = port_files };
static const struct attribute_group device_group = { .attrs = device_files };
static const struct attribute_group *port_groups[] = { &counter_group, &port_group, NULL };

const struct ib_device_ops adapter_sysfs_ops = {
	.device_group = &device_group,
	.port_groups = port_groups,
};
