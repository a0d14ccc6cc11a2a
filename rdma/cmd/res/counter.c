// SPDX-License-Identifier: GPL-2.0-only
/* QP counters as objects. Their values are in rdma statistic. */
#include <errno.h>

#include "cmd/fields.h"
#include "cmd/res/res.h"
#include "kernel/counters.h"
#include "kernel/feature.h"
#include "kernel/members.h"
#include "kernel/restrack.h"
#include "record/keyed.h"
#include "uapi/rdma/rdma_ext.h"

/* To the kernel, a set is in manual mode. */
enum {
	MODE_SET = RDMA_COUNTER_MODE_MAX
};

static const char *const modes[] = {
	[RDMA_COUNTER_MODE_AUTO] = "auto",
	[RDMA_COUNTER_MODE_MANUAL] = "manual",
	[MODE_SET] = "set",
};
static const struct names mode_names = { NAMES(modes), .otherwise = "UNKNOWN" };

static struct value get_mode(const struct record *record, const struct field *)
{
	if (keyed_find(record->attrs, RDMA_EXT_KEY_SET, false).present)
		return number_value(MODE_SET);
	return attr_number_value(record_attr(record, RDMA_NLDEV_ATTR_STAT_MODE));
}

static struct value get_users(const struct record *record, const struct field *)
{
	struct value users = keyed_find(record->attrs, RDMA_EXT_KEY_USERS, false);

	if (!users.present)
		for_each_attr(entry, attr_payload(record_attr(record, RDMA_NLDEV_ATTR_RES_QP)))
			users.number++;
	return number_value(users.number);
}

static const struct field fields[] = {
	LINK_HEAD,
	CNTN_FIELD,
	{ "mode", FORMAT_ENUM, "what made it: auto mode, a bind, or create", .get = get_mode,
	  .names = &mode_names },
	{ "users", FORMAT_UINT, "how many QPs are bound to it", .get = get_users },
	OWNER_FIELDS,
	COUNTER_QP_TYPE_FIELD(.detail = 1),
	{ "lqpn", FORMAT_RANGES, "those QPs", .get = get_members, .detail = 1 },
	OWNER_DETAILS,
	{},
};

static const char *const first_keys[] = { "cntn", "mode", "users", "pid", "comm", NULL };

const struct record_type counter_records = { "counter", fields, .first_keys = first_keys };

static int copy_owner(const struct record *qp, void *row)
{
	static const uint16_t types[] = { RDMA_NLDEV_ATTR_RES_PID, RDMA_NLDEV_ATTR_RES_KERN_NAME,
					  RDMA_NLDEV_ATTR_RES_PDN };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		const struct nlattr *attr = record_attr(qp, types[i]);

		if (attr)
			buffer_add(row, attr, NLA_ALIGN(attr->nla_len));
	}
	return 0;
}

/* A stock kernel names the owner only in auto mode by pid, so go by the lowest of the QPs. */
static int put_with_owner(const struct record *counter, void *request)
{
	CLEANUP(ranges_free) struct ranges lqpns = {};
	CLEANUP(buffer_free) struct buffer row = {};
	struct record owned = { .device = counter->device };
	struct restrack_query query = { &kinds[KIND_QP], .link.device = counter->device,
					.driver_details = true, .handler = copy_owner,
					.context = &row };
	int err;

	if (device_has(counter->device, FEATURE_FAMILY) ||
	    record_attr(counter, RDMA_NLDEV_ATTR_RES_PID))
		return request_put(request, counter);

	err = members_read(counter, &lqpns);
	if (!err && lqpns.count)
		err = restrack_find(&query, lqpns.items[0].first);
	if (err && err != -ENOENT)
		return err;
	buffer_add(&row, counter->attrs.data, counter->attrs.length);
	record_set_attrs(&owned, (struct attrs){ row.data, row.length });
	return request_put(request, &owned);
}

int print_counter(struct request *request, const struct selection *link, uint32_t cntn)
{
	return request_replace_listing(request, &counter_records) ?:
		       counter_get(link, cntn, put_with_owner, request);
}

static int run(struct request *request)
{
	request->intercept = put_with_owner;
	request->intercept_context = request;
	return run_listing(request);
}

const struct command cmd_resource_counter = {
	.help = "list QP counters and counter sets",
	.run = run,
	.data = &kinds[KIND_COUNTER],
	.params = per_port_params,
	.records = &counter_records,
};
