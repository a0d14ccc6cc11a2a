// SPDX-License-Identifier: GPL-2.0-only
#include "metrics/names.h"

/* Not rdma_: rdma_exporter turns any counter that a driver invents into rdma_NAME_total. */
#define PREFIX "rdmatool_"

/* clang-format off */
#define GAUGE(name, ...) { PREFIX name, "gauge", .help = __VA_ARGS__ }
#define COUNTER(name, ...) { PREFIX name "_total", "counter", .help = __VA_ARGS__ }

#define CLASSES(first, subject, whose)						\
	[(first) + CLASS_TX_BYTES] = COUNTER(subject "_transmit_bytes", "Bytes sent by " whose), \
	[(first) + CLASS_RX_BYTES] = COUNTER(subject "_receive_bytes", "Bytes received by " whose), \
	[(first) + CLASS_TX_PACKETS] = COUNTER(subject "_transmit_packets", "Packets sent by " whose), \
	[(first) + CLASS_RX_PACKETS] = COUNTER(subject "_receive_packets", "Packets received by " whose), \
	[(first) + CLASS_ERRORS] = COUNTER(subject "_errors", "Errors, drops and retries of " whose), \
	[(first) + CLASS_CONGESTION] = COUNTER(subject "_congestion_packets", "ECN marks and congestion notices of " whose), \
	[(first) + CLASS_WAIT] = COUNTER(subject "_transmit_wait_ticks", "Ticks without credit to send, of " whose), \
	[(first) + CLASS_OTHER] = { PREFIX subject "_statistic", "untyped", .help = "Any other statistic, which may be a level, of " whose }

const struct metric metric_table[] = {
	[METRIC_BUILD_INFO] = GAUGE("build_info", "Always 1; gives the version of rdma."),
	[METRIC_DEVICE_INFO] = GAUGE("device_info", "Always 1; describes the device."),
	[METRIC_DEVICE_MAX_OBJECTS] = GAUGE("device_max_objects", "The most objects of the kind that the device advertises."),

	[METRIC_PORT_INFO] = GAUGE("port_info", "Always 1; describes the port."),
	[METRIC_PORT_STATE] = GAUGE("port_state", "1 down, 2 init, 3 armed, 4 active."),
	[METRIC_PORT_PHYSICAL_STATE] = GAUGE("port_physical_state", "2 polling, 3 disabled, 4 training, 5 link up."),
	[METRIC_PORT_SPEED] = GAUGE("port_speed_bytes_per_second", "Speed of the link.", METRIC_FROM_BITS),
	CLASSES(METRIC_PORT_CLASSES, "port", "the port."),
	[METRIC_PORT_SATURATED] = GAUGE("port_saturated", "1 for a statistic that has stopped at its highest value."),
	[METRIC_PORT_UNREADABLE] = GAUGE("port_unreadable_statistics", "Statistics of the port that failed to read."),

	[METRIC_OBJECTS] = GAUGE("objects", "Objects of the processes in the cgroup, without the cgroups below it."),
	[METRIC_REGISTERED_BYTES] = GAUGE("registered_bytes", "Length of their memory regions."),
	[METRIC_QPS_IN_ERROR] = GAUGE("qps_in_error", "Their QPs in an error state."),
	[METRIC_PACKET_RATE] = GAUGE("transmit_packets_per_second", "What their QPs sent between the server's last two readings."),

	[METRIC_CHARGED_OBJECTS] = GAUGE("cgroup_charged_objects", "Objects that count against the cgroup's limit."),
	[METRIC_LIMIT_OBJECTS] = GAUGE("cgroup_limit_objects", "The cgroup's own limit on objects."),
	[METRIC_CHARGED_BYTES] = GAUGE("cgroup_charged_bytes", "Registered memory that counts against the cgroup's limit."),
	[METRIC_LIMIT_BYTES] = GAUGE("cgroup_limit_bytes", "The cgroup's own limit on registered memory."),
	[METRIC_REFUSALS] = COUNTER("cgroup_refusals", "Creations in or below the cgroup that failed on a limit."),

	CLASSES(METRIC_QP_CLASSES, "qp", "the QPs of one counter."),

	[METRIC_PACE_LIMIT] = GAUGE("pace_limit_bytes_per_second", "Cap on the rate of a cgroup, process or QP.", METRIC_FROM_BITS),
	[METRIC_PACE_BYTES] = COUNTER("pace_transmit_bytes", "Bytes sent under the cap."),
	[METRIC_PACE_WAIT] = COUNTER("pace_wait_seconds", "Time for which the cap held traffic back.", METRIC_FROM_NANOSECONDS),

	[METRIC_OMITTED] = GAUGE("omitted_entries", "Entries of the list that have no series, because of the limit."),
	[METRIC_AGE] = GAUGE("reading_age_seconds", "Time since the figures of the part were read.", METRIC_FROM_NANOSECONDS),
	[METRIC_DURATION] = GAUGE("reading_duration_seconds", "How long that took.", METRIC_FROM_NANOSECONDS),
	[METRIC_SUCCESS] = GAUGE("reading_success", "1 if all of the part could be read."),
};
/* clang-format on */
