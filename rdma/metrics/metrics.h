/* SPDX-License-Identifier: GPL-2.0-only */
/* Every metric. docs/monitoring.md gives their labels. */
#ifndef RDMA_METRICS_METRICS_H
#define RDMA_METRICS_METRICS_H

#include "model/statistic.h"
#include "model/survey.h"
#include "output/prometheus.h"

/* clang-format off */
/* CLASSES stands for one metric for each enum counter_class. */
#define METRIC_ROWS(GAUGE, COUNTER, CLASSES) \
	GAUGE(BUILD_INFO, "build_info", "Always 1; gives the version of rdma.") \
	GAUGE(DEVICE_INFO, "device_info", "Always 1; describes the device.") \
	GAUGE(DEVICE_MAX_OBJECTS, "device_max_objects", "The most objects of the kind that the device advertises.") \
	GAUGE(PORT_INFO, "port_info", "Always 1; describes the port.") \
	GAUGE(PORT_STATE, "port_state", "1 down, 2 init, 3 armed, 4 active.") \
	GAUGE(PORT_PHYSICAL_STATE, "port_physical_state", "2 polling, 3 disabled, 4 training, 5 link up.") \
	GAUGE(PORT_SPEED, "port_speed_bytes_per_second", "Speed of the link.", METRIC_FROM_BITS) \
	GAUGE(PORT_WIDTH, "port_width_lanes", "Lanes in use, on InfiniBand.") \
	GAUGE(PORT_MTU, "port_mtu_bytes", "Largest RDMA payload in a packet.") \
	CLASSES(PORT_CLASSES, "port", "the port.") \
	COUNTER(PORT_LINK_LOSSES, "port_carrier_losses", "Times that the port's Ethernet interface lost its link.") \
	COUNTER(PORT_PAUSES, "port_pause_frames", "Frames that pause the whole link.") \
	COUNTER(PORT_PFC, "port_pfc_frames", "Frames that pause a priority.") \
	COUNTER(PORT_PAUSE_STORMS, "port_pause_storms", "Times that the adapter stalled and gave up pausing its peer.") \
	COUNTER(PORT_FEC_CORRECTED, "port_fec_corrected_blocks", "Blocks that error correction mended.") \
	COUNTER(PORT_FEC_UNCORRECTABLE, "port_fec_uncorrectable_blocks", "Blocks that it could not mend.") \
	COUNTER(PORT_FEC_BITS, "port_fec_corrected_bits", "Bits that it mended.") \
	GAUGE(PORT_SATURATED, "port_saturated", "1 for a statistic that has stopped at its highest value.") \
	GAUGE(PORT_UNREADABLE, "port_unreadable_statistics", "Statistics of the port that failed to read.") \
	GAUGE(OBJECTS, "objects", "Objects of the processes in the cgroup, without the cgroups below it.") \
	GAUGE(REGISTERED_BYTES, "registered_bytes", "Length of their memory regions.") \
	GAUGE(ON_DEMAND_BYTES, "registered_on_demand_bytes", "The part of that which is paged in on demand.") \
	GAUGE(DMABUF_BYTES, "registered_dmabuf_bytes", "The part of that which is in dma-bufs, such as a GPU's memory.") \
	GAUGE(QPS_IN_ERROR, "qps_in_error", "Their QPs in an error state.") \
	GAUGE(PACKET_RATE, "transmit_packets_per_second", "What their QPs sent between the server's last two readings.") \
	GAUGE(PACKET_RATE_PARTIAL, "transmit_rate_partial", "1 if they may also send through QPs that are not listed, which that rate leaves out.") \
	GAUGE(CHARGED_OBJECTS, "cgroup_charged_objects", "Objects that count against the cgroup's limit.") \
	GAUGE(LIMIT_OBJECTS, "cgroup_limit_objects", "The cgroup's own limit on objects.") \
	GAUGE(CHARGED_BYTES, "cgroup_charged_bytes", "Registered memory that counts against the cgroup's limit.") \
	GAUGE(LIMIT_BYTES, "cgroup_limit_bytes", "The cgroup's own limit on registered memory.") \
	COUNTER(REFUSALS, "cgroup_refusals", "Creations in or below the cgroup that failed on a limit.") \
	CLASSES(QP_CLASSES, "qp", "the QPs of one counter.") \
	GAUGE(PACE_LIMIT, "pace_limit_bytes_per_second", "Cap on the rate of a cgroup, process or QP.", METRIC_FROM_BITS) \
	GAUGE(PACE_QP_LIMIT, "pace_qp_limit_bytes_per_second", "Cap on the rate of each QP of a cgroup.", METRIC_FROM_BITS) \
	COUNTER(PACE_BYTES, "pace_transmit_bytes", "Bytes sent under the cap.") \
	COUNTER(PACE_WAIT, "pace_wait_seconds", "Time for which the cap held traffic back.", METRIC_FROM_NANOSECONDS) \
	GAUGE(FINDINGS, "findings", "Warnings and errors of the check of rdma doctor.") \
	GAUGE(JOB_RUNNING, "job_running", "1 until the job's cgroup is removed.") \
	GAUGE(JOB_PARTIAL, "job_partial", "1 if the job's totals may be too low.") \
	COUNTER(JOB_TX_BYTES, "job_transmit_bytes", "Bytes that the job has sent.") \
	COUNTER(JOB_RX_BYTES, "job_receive_bytes", "Bytes that the job has received.") \
	COUNTER(JOB_TX_PACKETS, "job_transmit_packets", "Packets that the job has sent.") \
	COUNTER(JOB_RX_PACKETS, "job_receive_packets", "Packets that the job has received.") \
	COUNTER(JOB_ERRORS, "job_errors", "Errors, drops and retries of the job's QPs.") \
	COUNTER(JOB_FAILURES, "job_failures", "Calls of the job that failed.") \
	COUNTER(JOB_REFUSALS, "job_refusals", "Those that a cgroup's limit refused.") \
	COUNTER(JOB_WAIT, "job_wait_seconds", "Time for which the job's caps held its traffic back.", METRIC_FROM_NANOSECONDS) \
	GAUGE(OMITTED_JOBS, "omitted_jobs", "Jobs that have no series, because of the limit.") \
	GAUGE(HISTORY_SUCCESS, "history_success", "1 if the agent's last write of the history worked.") \
	GAUGE(HISTORY_PROBED, "history_probed", "1 if the probe follows creations and failures for the history.") \
	GAUGE(NOT_IN_FORCE, "settings_not_in_force", "Reasons why some of the agent's policy is not in force.") \
	COUNTER(JOBS_AHEAD, "jobs_ahead", "Jobs that got ahead of their limits.") \
	GAUGE(OMITTED, "omitted_entries", "Entries of the list that have no series, because of the limit.") \
	GAUGE(AGE, "reading_age_seconds", "Time since the figures of the part were read.", METRIC_FROM_NANOSECONDS) \
	GAUGE(DURATION, "reading_duration_seconds", "How long that took.", METRIC_FROM_NANOSECONDS) \
	GAUGE(SUCCESS, "reading_success", "1 if all of the part could be read.")

#define METRIC_ID(id, ...) METRIC_##id,
#define METRIC_IDS(id, ...) METRIC_##id, METRIC_LAST_OF_##id = METRIC_##id + CLASS_OTHER,
enum metric_id { METRIC_ROWS(METRIC_ID, METRIC_ID, METRIC_IDS) METRIC_COUNT };
/* clang-format on */

extern const struct metric metric_table[METRIC_COUNT];

/* Append @survey as Prometheus text, with no more than @limit entries from any of its lists. */
void metrics_write(struct buffer *out, const struct survey *survey, size_t limit);

#endif
