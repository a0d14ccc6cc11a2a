// SPDX-License-Identifier: GPL-2.0-only
/* The counters of a port: InfiniBand's own, from sysfs, and the driver's. */
#include <errno.h>

#include "base/clock.h"
#include "kernel/sysfs.h"
#include "survey/counter_names.h"
#include "survey/parts.h"

/* Each read that fails is a firmware command, and on mlx5 an error in the kernel's log. */
#define RETRY_PERIOD (300 * NSEC_PER_SEC)

/* These stop at all ones. The data and packet counters have 32 bits only on old adapters. */
static const struct {
	const char *name;
	unsigned int bits;
} narrow_counters[] = {
	{ "local_link_integrity_errors", 4 },
	{ "excessive_buffer_overrun_errors", 4 },
	{ "link_error_recovery", 8 },
	{ "link_downed", 8 },
	{ "port_xmit_constraint_errors", 8 },
	{ "port_rcv_constraint_errors", 8 },
	{ "symbol_error", 16 },
	{ "port_rcv_errors", 16 },
	{ "port_rcv_remote_physical_errors", 16 },
	{ "port_rcv_switch_relay_errors", 16 },
	{ "port_xmit_discards", 16 },
	{ "VL15_dropped", 16 },
	{ "port_xmit_wait", 32 },
	{ "port_xmit_data", 32 },
	{ "port_rcv_data", 32 },
	{ "port_xmit_packets", 32 },
	{ "port_rcv_packets", 32 },
};

struct failure {
	uint64_t port; /* a device_key() */
	const struct meaning *counter;
	uint64_t time;
};

struct port_reader {
	uint64_t port;
	bool only_packets;
	struct statistics *statistics;
};

static bool is_saturated(const char *name, uint64_t count)
{
	for (size_t i = 0; i < ARRAY_SIZE(narrow_counters); i++)
		if (count == (UINT64_C(1) << narrow_counters[i].bits) - 1 &&
		    streq(name, narrow_counters[i].name))
			return true;
	return false;
}

static int read_unless_failing(const struct port_reader *reader, int directory,
			       const struct meaning *counter, uint64_t *count)
{
	static VEC(struct failure) failures; /* oldest first */
	size_t expired = 0;
	int err;

	while (expired < failures.count &&
	       clock_now() - failures.items[expired].time >= RETRY_PERIOD)
		expired++;
	if (expired) {
		failures.count -= expired;
		memmove(failures.items, failures.items + expired,
			failures.count * sizeof(*failures.items));
	}
	vec_for_each(failure, &failures)
		if (failure->port == reader->port && failure->counter == counter)
			return -EIO;
	err = sysfs_read_counter(directory, counter->name, count);
	if (err == -EIO)
		vec_push(&failures, (struct failure){ reader->port, counter, clock_now() });
	return err;
}

static void add_file(int directory, const char *name, void *context)
{
	const struct meaning *counter = meaning_of(name);
	const struct port_reader *reader = context;
	struct statistics *statistics = reader->statistics;
	size_t before = statistics->count;
	uint64_t count;
	int err;

	if (reader->only_packets && counter->signal != SIGNAL_TX_PACKETS &&
	    counter->signal != SIGNAL_RX_PACKETS)
		return;
	err = read_unless_failing(reader, directory, counter, &count);
	if (err == -ENOENT)
		return;
	statistics_add(name, err ? (struct value){} : number_value(count), statistics);
	if (!err && statistics->count > before)
		statistics->items[before].is_saturated = is_saturated(name, count);
}

static int add_driver_counters(const struct device *device, uint32_t port,
			       struct port_reader *reader)
{
	int err = device_query(device, port, RDMA_NLDEV_CMD_STAT_GET, statistics_add_reply,
			       reader->statistics);

	/* The reply has one page, which hfi1's hundreds of counters can exceed. */
	if (err == -EMSGSIZE)
		sysfs_each_counter(device, port, "hw_counters", add_file, reader);
	/* EINVAL says that the driver has none. */
	return err == -EMSGSIZE || err == -EINVAL ? 0 : err;
}

int read_port_statistics(const struct device *device, uint32_t port, struct statistics *statistics)
{
	struct port_reader reader = { device_key(device, port), .statistics = statistics };
	int err;

	/* A representor's files repeat the figures of the physical function. */
	if (!sysfs_is_representor(device, port))
		sysfs_each_counter(device, port, "counters", add_file, &reader);
	err = add_driver_counters(device, port, &reader);
	statistics->time = clock_now();
	return err;
}

static struct value packets_in(const struct statistics *statistics)
{
	unsigned int directions = 0;
	uint64_t packets = 0;

	vec_for_each(statistic, statistics) {
		if ((statistic->signal == SIGNAL_TX_PACKETS ||
		     statistic->signal == SIGNAL_RX_PACKETS) &&
		    statistic->value.present && !statistic->is_saturated) {
			packets += statistic->value.number;
			directions++;
		}
	}
	return directions == 2 ? number_value(packets) : (struct value){};
}

struct value read_port_packets(const struct device *device, uint32_t port)
{
	struct statistics statistics = {};
	struct port_reader reader = { device_key(device, port), true, &statistics };
	struct value packets;

	sysfs_each_counter(device, port, "counters", add_file, &reader);
	if (!statistics.count)
		add_driver_counters(device, port, &reader);
	packets = packets_in(&statistics);
	vec_free(&statistics);
	return packets;
}
