// SPDX-License-Identifier: GPL-2.0-only
/* Ports, with their state and their counters. */
#include "base/clock.h"
#include "kernel/sysfs.h"
#include "model/parts.h"

/*
 * The kernel logs a warning each time it is asked about a port whose network interface has no
 * speed: a virtual one, or one without a link. Such a port follows its interface, so it is asked
 * about only until two answers have come since that last changed, and then seldom.
 */
#define NOISY_PORT_PERIOD (600 * NSEC_PER_SEC)

/* The last answer about a port. */
struct description {
	struct value state, physical_state, rate;
	const char *link_layer;
	char *netdev;
	char *netdev_state; /* only of a noisy port */
	bool is_settled;
};

static char *noisy_netdev_state(const struct device *device, const struct description *known)
{
	if (!known->netdev || !streq(known->link_layer ?: "", LINK_LAYER_ETHERNET))
		return NULL;
	return sysfs_state_of_speedless_netdev(device, known->netdev);
}

static bool netdev_is_unchanged(const struct description *known, const char *state)
{
	return state && known->netdev_state && streq(state, known->netdev_state);
}

static int describe(const struct record *record, void *context)
{
	const char *netdev = attrs_string(record->attrs, RDMA_NLDEV_ATTR_NDEV_NAME);
	uint32_t number = record_port(record);
	struct description *known = context;
	char *netdev_state;

	known->state = attr_number_value(record_attr(record, RDMA_NLDEV_ATTR_PORT_STATE));
	known->physical_state =
		attr_number_value(record_attr(record, RDMA_NLDEV_ATTR_PORT_PHYS_STATE));
	known->link_layer = sysfs_link_layer(record->device, number);
	free(known->netdev);
	known->netdev = netdev ? xstrdup(netdev) : NULL;

	netdev_state = noisy_netdev_state(record->device, known);
	known->is_settled = netdev_is_unchanged(known, netdev_state);
	free(known->netdev_state);
	known->netdev_state = netdev_state;
	known->rate = sysfs_port_rate(record);
	return 0;
}

static void forget(void *value)
{
	struct description *description = value;

	free(description->netdev);
	free(description->netdev_state);
}

static int add_port(const struct visit *visit, uint32_t number)
{
	static const struct cache_type cache = { sizeof(struct description), forget,
						 NOISY_PORT_PERIOD };
	const struct device *device = visit->device;
	struct description *known =
		host_cache_for(device->host, &cache, device_key(device, number));
	AUTO_FREE char *netdev_state = known->is_settled ? noisy_netdev_state(device, known) : NULL;
	struct port port;
	int err = 0;

	if (!netdev_is_unchanged(known, netdev_state))
		err = device_query(device, number, RDMA_NLDEV_CMD_PORT_GET, describe, known);
	if (err)
		return err;
	port = (struct port){
		.device = visit->device,
		.number = number,
		.state = known->state,
		.physical_state = known->physical_state,
		.rate = known->rate,
		.link_layer = known->link_layer,
		.netdev = reading_keep(visit->reading, known->netdev),
	};
	err = read_port_statistics(visit->device, number, &port.statistics);
	reading_own(visit->reading, port.statistics.items);
	vec_push(&visit->reading->ports, port);
	return err;
}

int read_ports(struct visit *visit)
{
	for (uint32_t number = 1; number <= visit->device->port_count; number++)
		reading_tolerate(visit->reading, add_port(visit, number));
	return 0;
}
