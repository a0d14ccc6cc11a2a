// SPDX-License-Identifier: GPL-2.0-only
/*
 * ports/N/counters, with the names, widths and error of pma_attrs_ext in core/sysfs.c. The
 * files are our own so that a test can write them.
 */
#include "adapter.h"

enum {
	PMA_WORKS,
	PMA_FAILS,
	PMA_FAILS_NARROW
};

static unsigned int pma_fails;
module_param(pma_fails, uint, 0644);
MODULE_PARM_DESC(pma_fails, "1: reads of PMA counters fail; 2: all but those of traffic do");

static atomic_t pma_reads;
module_param_named(pma_reads, pma_reads.counter, int, 0644);
MODULE_PARM_DESC(pma_reads, "How many reads of PMA counters there were, failed ones included");

/* Each is followed by its twin for receiving. */
enum {
	PMA_DATA = 0,
	PMA_PACKETS = 2,
	PMA_UNICAST_PACKETS = 4
};

struct pma_file {
	struct ib_port_attribute attribute;
	unsigned int index, bits;
};

/* Data is kept in bytes, and shown in words of four. */
static unsigned int unit_of(const struct pma_file *file)
{
	return file->index < PMA_PACKETS ? 4 : 1;
}

static u64 *pma_of(struct ib_device *device, port_number port)
{
	return port_of(device, to_adapter(device)->one_pma ? 1 : port)->pma;
}

void pma_count_traffic(struct adapter_qp *qp, enum direction direction, u64 packets, u64 bytes)
{
	u64 *pma = pma_of(qp->ib.device, qp->ib.port);

	pma[PMA_DATA + direction] += bytes;
	pma[PMA_PACKETS + direction] += packets;
	pma[PMA_UNICAST_PACKETS + direction] += packets;
}

static ssize_t show_counter(struct ib_device *device, port_number port,
			    struct ib_port_attribute *attribute, char *text)
{
	const struct pma_file *file = container_of(attribute, struct pma_file, attribute);
	struct adapter *adapter = to_adapter(device);
	u64 value;

	atomic_inc(&pma_reads);
	if (pma_fails == PMA_FAILS || (pma_fails == PMA_FAILS_NARROW && file->bits < 64))
		return -EINVAL;
	guard(mutex)(&adapter->lock);
	settle_streams(adapter);
	value = pma_of(device, port)[file->index] / unit_of(file);
	return sysfs_emit(text, "%llu\n", min(value, U64_MAX >> (64 - file->bits)));
}

static ssize_t store_counter(struct ib_device *device, port_number port,
			     struct ib_port_attribute *attribute, const char *text, size_t size)
{
	const struct pma_file *file = container_of(attribute, struct pma_file, attribute);
	struct adapter *adapter = to_adapter(device);
	u64 value;

	if (kstrtou64(text, 0, &value))
		return -EINVAL;
	guard(mutex)(&adapter->lock);
	settle_streams(adapter);
	pma_of(device, port)[file->index] = value * unit_of(file);
	return size;
}

#define PMA_FILE(index, name, bits)                                                                \
	[index] =                                                                                  \
		&(struct pma_file){ __ATTR(name, 0644, show_counter, store_counter), index, bits } \
			 .attribute.attr

static struct attribute *pma_files[PMA_COUNTERS + 1] = {
	PMA_FILE(PMA_DATA + TX, port_xmit_data, 64),
	PMA_FILE(PMA_DATA + RX, port_rcv_data, 64),
	PMA_FILE(PMA_PACKETS + TX, port_xmit_packets, 64),
	PMA_FILE(PMA_PACKETS + RX, port_rcv_packets, 64),
	PMA_FILE(PMA_UNICAST_PACKETS + TX, unicast_xmit_packets, 64),
	PMA_FILE(PMA_UNICAST_PACKETS + RX, unicast_rcv_packets, 64),
	PMA_FILE(6, multicast_xmit_packets, 64),
	PMA_FILE(7, multicast_rcv_packets, 64),
	PMA_FILE(8, port_xmit_wait, 32),
	PMA_FILE(9, symbol_error, 16),
	PMA_FILE(10, link_error_recovery, 8),
	PMA_FILE(11, link_downed, 8),
	PMA_FILE(12, port_rcv_errors, 16),
	PMA_FILE(13, port_rcv_remote_physical_errors, 16),
	PMA_FILE(14, port_rcv_switch_relay_errors, 16),
	PMA_FILE(15, port_xmit_discards, 16),
	PMA_FILE(16, port_xmit_constraint_errors, 8),
	PMA_FILE(17, port_rcv_constraint_errors, 8),
	PMA_FILE(18, local_link_integrity_errors, 4),
	PMA_FILE(19, excessive_buffer_overrun_errors, 4),
	PMA_FILE(20, VL15_dropped, 16),
};

const struct attribute_group pma_group = { .name = "counters", .attrs = pma_files };
