// SPDX-License-Identifier: GPL-2.0-only
/* Ports with their counters, and the counters of QPs. */
#include "base/clock.h"
#include "kernel/members.h"
#include "kernel/restrack.h"
#include "kernel/sysfs.h"
#include "survey/parts.h"

static struct value attr_value(const struct record *record, unsigned int type)
{
	struct value value = {};

	value.present = record_number(record, type, &value.number);
	return value;
}

static int add_port(const struct record *record, void *context)
{
	const struct visit *visit = context;
	const struct device *device = visit->device;
	uint32_t number = attr_value(record, RDMA_NLDEV_ATTR_PORT_INDEX).number;
	struct port port = {
		.device = visit->kept,
		.number = number,
		.state = attr_value(record, RDMA_NLDEV_ATTR_PORT_STATE),
		.physical_state = attr_value(record, RDMA_NLDEV_ATTR_PORT_PHYS_STATE),
		.rate = sysfs_port_rate(device, number),
		.link_layer = sysfs_link_layer(device, number),
		.netdev = reading_keep(visit->reading,
				       attrs_string(record->attrs, RDMA_NLDEV_ATTR_NDEV_NAME)),
	};

	sysfs_port_counters(device, number, statistics_add, &port.statistics);
	/* Many drivers have none. */
	device_query(device, number, RDMA_NLDEV_CMD_STAT_GET, statistics_add_reply,
		     &port.statistics);
	port.statistics.time = clock_now();
	reading_own(visit->reading, port.statistics.items);
	vec_push(&visit->reading->ports, port);
	return 0;
}

int read_ports(struct visit *visit)
{
	for (uint32_t port = 1; port <= visit->device->port_count; port++)
		reading_tolerate(visit->reading,
				 device_query(visit->device, port, RDMA_NLDEV_CMD_PORT_GET,
					      add_port, visit));
	return 0;
}

static int add_counter(const struct record *record, void *context)
{
	const struct visit *visit = context;
	struct qp_counter counter = {
		.device = visit->kept,
		.port = attr_value(record, RDMA_NLDEV_ATTR_PORT_INDEX).number,
		.number = attr_value(record, RDMA_NLDEV_ATTR_STAT_COUNTER_ID).number,
		.statistics.time = clock_now(),
	};

	reading_tolerate(visit->reading, members_read(record, &counter.lqpns));
	statistics_add_reply(record, &counter.statistics);
	reading_own(visit->reading, counter.lqpns.items);
	reading_own(visit->reading, counter.statistics.items);
	vec_push(&visit->reading->counters, counter);
	if (visit->scope->meanwhile)
		visit->scope->meanwhile(visit->scope->context);
	return 0;
}

int read_counters(struct visit *visit)
{
	return restrack_list(&(struct restrack_query){
		.kind = &restrack_counter,
		.link.device = visit->device,
		.handler = add_counter,
		.context = visit,
	});
}
