// SPDX-License-Identifier: GPL-2.0-only
/* From a survey to samples. */
#include "base/clock.h"
#include "kernel/feature.h"
#include "metrics/findings.h"
#include "metrics/metrics.h"
#include "model/usage.h"

struct scrape {
	const struct survey *survey;
	size_t limit;
	struct usage_table cgroups;
	struct exposition exposition;
	struct buffer labels; /* of the present subject */
};

static void begin(struct scrape *scrape, const struct device *device)
{
	scrape->labels.length = 0;
	prometheus_label(&scrape->labels, "device", device->name);
	prometheus_label(&scrape->labels, "netns", device->netns.name);
}

static void put(struct scrape *scrape, enum metric_id metric, struct value value)
{
	prometheus_sample(&scrape->exposition, metric, &scrape->labels, NULL, NULL, value);
}

static void put_with(struct scrape *scrape, enum metric_id metric, const char *label,
		     const char *text, struct value value)
{
	prometheus_sample(&scrape->exposition, metric, &scrape->labels, label, text, value);
}

/* How many of a list's @count entries get series. */
static size_t allow(struct scrape *scrape, const char *list, size_t count)
{
	size_t allowed = MIN(count, scrape->limit);

	scrape->labels.length = 0;
	put_with(scrape, METRIC_OMITTED, "list", list, number_value(count - allowed));
	return allowed;
}

static void put_statistics(struct scrape *scrape, const struct statistics *statistics,
			   enum metric_id first)
{
	vec_for_each(statistic, statistics) {
		enum counter_class class = statistic->class;
		bool is_one_of_many = class >= CLASS_ERRORS && class != CLASS_WAIT;

		put_with(scrape, first + class, is_one_of_many ? "name" : NULL, statistic->name,
			 statistic->value);
	}
}

/* Neither kind of statistic rises, which must not pass for calm. */
static void put_blind_spots(struct scrape *scrape, const struct statistics *statistics)
{
	uint64_t unreadable = 0;

	vec_for_each(statistic, statistics) {
		unreadable += !statistic->value.present;
		if (statistic->is_saturated)
			put_with(scrape, METRIC_PORT_SATURATED, "name", statistic->name,
				 number_value(1));
	}
	put(scrape, METRIC_PORT_UNREADABLE, number_value(unreadable));
}

static void put_devices(struct scrape *scrape)
{
	const struct reading *ports = scrape->survey->parts[PART_PORTS];

	vec_for_each(device, &ports->devices) {
		const struct location *location =
			idmap_get(&ports->locations, device_key(*device, 0));

		begin(scrape, *device);
		if (location) {
			prometheus_label(&scrape->labels, "pci", location->address);
			prometheus_label(&scrape->labels, "physical_function",
					 location->physical_function);
		}
		prometheus_label(&scrape->labels, "firmware",
				 attrs_string((*device)->attrs, RDMA_NLDEV_ATTR_FW_VERSION));
		put_with(scrape, METRIC_DEVICE_INFO, "tier", tier_name((*device)->host, *device),
			 number_value(1));
	}
	vec_for_each(ceiling, &scrape->survey->parts[PART_OBJECTS]->ceilings) {
		begin(scrape, ceiling->device);
		for_each_counted_kind(kind)
			if (ceiling->max[kind])
				put_with(scrape, METRIC_DEVICE_MAX_OBJECTS, "kind",
					 kinds[kind].name, number_value(ceiling->max[kind]));
	}
}

/* The total only where the driver has no more, so that a sum counts each frame once. */
static void put_pauses(struct scrape *scrape, const char *direction, struct value of_link,
		       struct value total, const struct value priorities[PRIORITY_COUNT])
{
	size_t length = scrape->labels.length;

	prometheus_label(&scrape->labels, "direction", direction);
	put(scrape, METRIC_PORT_PAUSES, of_link);
	for (int i = 0; i < PRIORITY_COUNT; i++) {
		put_with(scrape, METRIC_PORT_PFC, "priority", (char[]){ (char)('0' + i), '\0' },
			 priorities[i]);
		total.present &= !priorities[i].present;
	}
	put(scrape, METRIC_PORT_PFC, total);
	scrape->labels.length = length;
}

static void put_ethernet(struct scrape *scrape, const struct port *port)
{
	const struct value *values = port->ethernet.values;

	put(scrape, METRIC_PORT_LINK_LOSSES, port->link_losses);
	put_pauses(scrape, "receive", values[ETHERNET_RX_PAUSE], values[ETHERNET_RX_PFC],
		   &values[ETHERNET_RX_PFC_PRIORITY]);
	put_pauses(scrape, "transmit", values[ETHERNET_TX_PAUSE], values[ETHERNET_TX_PFC],
		   &values[ETHERNET_TX_PFC_PRIORITY]);
	put(scrape, METRIC_PORT_PAUSE_STORMS, values[ETHERNET_PAUSE_STORMS]);
	put(scrape, METRIC_PORT_FEC_CORRECTED, values[ETHERNET_FEC_CORRECTED]);
	put(scrape, METRIC_PORT_FEC_UNCORRECTABLE, values[ETHERNET_FEC_UNCORRECTABLE]);
	put(scrape, METRIC_PORT_FEC_BITS, values[ETHERNET_FEC_CORRECTED_BITS]);
}

static void put_ports(struct scrape *scrape)
{
	vec_for_each(port, &scrape->survey->parts[PART_PORTS]->ports) {
		begin(scrape, port->device);
		prometheus_number_label(&scrape->labels, "port", port->number);
		put(scrape, METRIC_PORT_STATE, port->state);
		put(scrape, METRIC_PORT_PHYSICAL_STATE, port->physical_state);
		put(scrape, METRIC_PORT_SPEED, port->rate);
		put(scrape, METRIC_PORT_WIDTH, port->width);
		put(scrape, METRIC_PORT_MTU, port->mtu);
		put_ethernet(scrape, port);
		put_statistics(scrape, &port->statistics, METRIC_PORT_CLASSES);
		put_blind_spots(scrape, &port->statistics);
		prometheus_label(&scrape->labels, "link_layer", port->link_layer);
		prometheus_label(&scrape->labels, "netdev", port->netdev);
		put(scrape, METRIC_PORT_INFO, number_value(1));
	}
}

static void label_owner(struct scrape *scrape, const struct owner *owner)
{
	AUTO_FREE char *other = xasprintf("[%s]", owner->comm.text ?: "unknown");

	for_each_attribute(each)
		if (owner_attributes[each].metric_label)
			prometheus_label(&scrape->labels, owner_attributes[each].metric_label,
					 each == OWNER_CGROUP && !owner->cgroup ?
						 other :
						 owner->names[each]);
}

static void put_usage(struct scrape *scrape, const struct usage *row)
{
	begin(scrape, row->device);
	label_owner(scrape, &row->owner);
	for_each_counted_kind(kind)
		if (kind != KIND_MR_MEM)
			put_with(scrape, METRIC_OBJECTS, "kind", kinds[kind].name,
				 row->counts[kind]);
	for (size_t i = 0; i < ARRAY_SIZE(unlisted_kinds); i++)
		put_with(scrape, METRIC_OBJECTS, "kind", kinds[unlisted_kinds[i]].key,
			 row->extras[i]);
	put_with(scrape, METRIC_OBJECTS, "kind", "other", row->other);
	put(scrape, METRIC_PACKET_RATE, row->flow.of[CLASS_TX_PACKETS]);
	if (row->flow.of[CLASS_TX_PACKETS].present)
		put(scrape, METRIC_PACKET_RATE_PARTIAL,
		    number_value(row->source.number == SOURCE_LISTED_PSN));
	put(scrape, METRIC_REGISTERED_BYTES, row->counts[KIND_MR_MEM]);
	put(scrape, METRIC_ON_DEMAND_BYTES, row->extras[EXTRA(HELD_ON_DEMAND_BYTES)]);
	put(scrape, METRIC_DMABUF_BYTES, row->extras[EXTRA(HELD_DMABUF_BYTES)]);
	if (row->counts[KIND_QP].present && !row->lacks_qp_states)
		put(scrape, METRIC_QPS_IN_ERROR, number_value(row->qps_in_error));
}

/* The smallest share one series for each device, so that sums stay true. */
static void put_cgroups(struct scrape *scrape)
{
	struct usage *const *rows = scrape->cgroups.rows.items;
	size_t count = scrape->cgroups.rows.count, allowed = allow(scrape, "cgroups", count);

	for (size_t i = 0; i < allowed; i++)
		put_usage(scrape, rows[i]);
	vec_for_each(device, &scrape->survey->parts[PART_OBJECTS]->devices) {
		struct usage rest = { .owner.comm = text_value("other"), .device = *device };

		for (size_t i = allowed; i < count; i++) {
			if (rows[i]->device->index != rest.device->index)
				continue;
			for_each_counted_kind(kind)
				value_add(&rest.counts[kind], rows[i]->counts[kind]);
			for_each_extra(held)
				value_add(&rest.extras[EXTRA(held)], rows[i]->extras[EXTRA(held)]);
			rest.lacks_qp_states |= rows[i]->lacks_qp_states;
			value_add(&rest.other, rows[i]->other);
			rest.qps_in_error += rows[i]->qps_in_error;
		}
		put_usage(scrape, &rest);
	}
}

/* The largest part of one of its own limits that it uses; negative if it has none. */
static double fullness(const struct cgroup_account *account)
{
	double most = -1;

	for_each_limited_kind(key) {
		const struct cgroup_figures *figures = &account->keys[key];

		if (figures->own_max != CGROUP_UNLIMITED)
			most = MAX(most, (double)figures->used / (double)(figures->own_max ?: 1));
	}
	return most;
}

static int fullest_first(const void *a, const void *b)
{
	const struct cgroup_account *left = *(const struct cgroup_account *const *)a;
	const struct cgroup_account *right = *(const struct cgroup_account *const *)b;

	return COMPARE(fullness(right), fullness(left)) ?: COMPARE(left, right);
}

static void put_account(struct scrape *scrape, const struct cgroup_account *account)
{
	begin(scrape, account->device);
	prometheus_label(&scrape->labels, "cgroup", account->path);
	for_each_limited_kind(key) {
		const struct cgroup_figures *figures = &account->keys[key];
		const char *name = kinds[key].key;
		bool is_bytes = key == KIND_MR_MEM;

		if (figures->own_max == CGROUP_UNLIMITED)
			continue;
		put_with(scrape, is_bytes ? METRIC_LIMIT_BYTES : METRIC_LIMIT_OBJECTS, "kind", name,
			 number_value(figures->own_max));
		if (figures->has_used)
			put_with(scrape, is_bytes ? METRIC_CHARGED_BYTES : METRIC_CHARGED_OBJECTS,
				 "kind", name, number_value(figures->used));
		if (figures->has_refused)
			put_with(scrape, METRIC_REFUSALS, "kind", name,
				 number_value(figures->refused));
	}
}

static void put_limits(struct scrape *scrape)
{
	VEC(const struct cgroup_account *) limited = {};

	vec_for_each(account, &scrape->survey->parts[PART_LIMITS]->accounts)
		if (fullness(account) >= 0)
			vec_push(&limited, account);
	vec_sort(&limited, fullest_first);
	limited.count = allow(scrape, "limits", limited.count);
	vec_for_each(account, &limited)
		put_account(scrape, *account);
	vec_free(&limited);
}

/* Each counter has series of its own: a sum by cgroup would fall whenever one was freed. */
static void put_counters(struct scrape *scrape)
{
	const struct reading *reading = scrape->survey->parts[PART_COUNTERS];
	size_t allowed = allow(scrape, "counters", reading->counters.count);

	for (size_t i = 0; i < allowed; i++) {
		const struct qp_counter *counter = &reading->counters.items[i];
		const struct usage *row =
			usage_of_counter(&scrape->cgroups, scrape->survey, counter);

		begin(scrape, counter->device);
		prometheus_number_label(&scrape->labels, "port", counter->port);
		prometheus_number_label(&scrape->labels, "cntn", counter->number);
		if (row)
			label_owner(scrape, &row->owner);
		put_statistics(scrape, &counter->statistics, METRIC_QP_CLASSES);
	}
}

static void put_caps(struct scrape *scrape)
{
	const struct reading *reading = scrape->survey->parts[PART_LIMITS];
	size_t allowed = allow(scrape, "caps", reading->caps.count);

	for (size_t i = 0; i < allowed; i++) {
		const struct pace_binding *binding = &reading->caps.items[i].binding;
		enum pace_kind kind = binding->target.kind;

		/* These have no name here that is theirs alone. */
		if (binding->exited || (kind == PACE_CGROUP && !binding->cgroup))
			continue;
		begin(scrape, reading->caps.items[i].device);
		if (kind == PACE_CGROUP)
			prometheus_label(&scrape->labels, "cgroup", binding->cgroup);
		else
			prometheus_number_label(&scrape->labels, kind == PACE_QP ? "lqpn" : "pid",
						binding->target.id);
		put(scrape,
		    binding->target.rate_kind == RATE_PER_QP ? METRIC_PACE_QP_LIMIT :
							       METRIC_PACE_LIMIT,
		    number_value(binding->entry.params.rate));
		put(scrape, METRIC_PACE_BYTES, binding->bytes);
		put(scrape, METRIC_PACE_WAIT, binding->wait_ns);
	}
}

static void put_readings(struct scrape *scrape)
{
	scrape->labels.length = 0;
	put_with(scrape, METRIC_BUILD_INFO, "version", RDMA_VERSION, number_value(1));
	for_each_part(part) {
		const struct reading *reading = scrape->survey->parts[part];

		scrape->labels.length = 0;
		prometheus_label(&scrape->labels, "part", part_names[part]);
		put(scrape, METRIC_SUCCESS, number_value(reading->started && !reading->error));
		if (!reading->started)
			continue;
		put(scrape, METRIC_AGE, number_value(clock_now() - reading->started));
		put(scrape, METRIC_DURATION, number_value(reading->took));
	}
}

void metrics_write(struct buffer *out, const struct survey *survey, size_t limit)
{
	struct scrape scrape = { survey, limit,
				 .exposition = { metric_table, .count = METRIC_COUNT } };

	usage_table_fill(&scrape.cgroups, survey, &(struct usage_query){ .by = BY_CGROUP });
	put_devices(&scrape);
	put_ports(&scrape);
	put_cgroups(&scrape);
	put_limits(&scrape);
	put_counters(&scrape);
	put_caps(&scrape);
	metrics_put_findings(&scrape.exposition, survey);
	put_readings(&scrape);
	prometheus_finish(&scrape.exposition, out);
	usage_table_clear(&scrape.cgroups);
	buffer_free(&scrape.labels);
}
