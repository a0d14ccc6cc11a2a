// SPDX-License-Identifier: GPL-2.0-only
#include "metrics/metrics.h"

/* Not rdma_: rdma_exporter turns any counter that a driver invents into rdma_NAME_total. */
#define PREFIX "rdmatool_"

/* clang-format off */
#define GAUGE(id, name, ...) [METRIC_##id] = { PREFIX name, "gauge", .help = __VA_ARGS__ },
#define COUNTER(id, name, ...) [METRIC_##id] = { PREFIX name "_total", "counter", .help = __VA_ARGS__ },

#define CLASSES(first, subject, whose)						\
	COUNTER(first + CLASS_TX_BYTES, subject "_transmit_bytes", "Bytes sent by " whose) \
	COUNTER(first + CLASS_RX_BYTES, subject "_receive_bytes", "Bytes received by " whose) \
	COUNTER(first + CLASS_TX_PACKETS, subject "_transmit_packets", "Packets sent by " whose) \
	COUNTER(first + CLASS_RX_PACKETS, subject "_receive_packets", "Packets received by " whose) \
	COUNTER(first + CLASS_ERRORS, subject "_errors", "Errors, drops and retries of " whose) \
	COUNTER(first + CLASS_CONGESTION, subject "_congestion_packets", "ECN marks and congestion notices of " whose) \
	COUNTER(first + CLASS_WAIT, subject "_transmit_wait_ticks", "Ticks without credit to send, of " whose) \
	[METRIC_##first + CLASS_OTHER] = { PREFIX subject "_statistic", "untyped", .help = "Any other statistic, which may be a level, of " whose },

const struct metric metric_table[] = { METRIC_ROWS(GAUGE, COUNTER, CLASSES) };
/* clang-format on */
