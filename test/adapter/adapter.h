/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TEST_ADAPTER_H
#define TEST_ADAPTER_H

#include <rdma/ib_verbs.h>

#define ADAPTER_PORTS 2

/* The optional ones come last, as the core requires. */
enum adapter_stat {
	STAT_SENT_PKTS,
	STAT_SENT_BYTES,
	STAT_OUT_OF_SEQUENCE,
	STAT_NP_CNP_SENT,
	STAT_CC_RX_CE_PKTS,
	STAT_CC_RX_CNP_PKTS,
	STAT_CC_TX_CNP_PKTS,
	STAT_COUNT,
};

enum adapter_port_counter {
	PORT_XMIT_DATA,
	PORT_RCV_DATA,
	PORT_XMIT_PACKETS,
	PORT_RCV_PACKETS,
	PORT_RCV_ERRORS,
	PORT_XMIT_DISCARDS,
	PORT_XMIT_WAIT,
	PORT_SYMBOL_ERROR,
	PORT_LINK_DOWNED,
	PORT_COUNTER_COUNT,
};

struct adapter_port {
	u64 stats[STAT_COUNT];
	u64 counters[PORT_COUNTER_COUNT];
};

struct adapter {
	struct ib_device ib;
	unsigned int number;
	atomic_t last_key;
	/* Protects everything below, and each QP's counter_stats. */
	struct mutex lock;
	struct adapter_port ports[ADAPTER_PORTS];
	struct xarray qps;
	u32 next_qpn;
	/* By counter id: an array of STAT_COUNT values. */
	struct xarray counters;
};

struct adapter_qp {
	struct ib_qp ib;
	enum ib_qp_state state;
	/* Those of the bound counter, or NULL. */
	u64 *counter_stats;
};

static inline struct adapter *to_adapter(struct ib_device *device)
{
	return container_of(device, struct adapter, ib);
}

static inline struct adapter_qp *to_adapter_qp(struct ib_qp *qp)
{
	return container_of(qp, struct adapter_qp, ib);
}

extern const struct ib_device_ops adapter_object_ops;
extern const struct ib_device_ops adapter_counter_ops;
extern const struct ib_device_ops adapter_sysfs_ops;

int adapter_send(struct adapter *adapter, u32 qpn, u64 packets, u64 bytes);
int adapter_set_stat(struct adapter *adapter, u32 port, const char *name, u64 value);

#endif
