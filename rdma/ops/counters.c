// SPDX-License-Identifier: GPL-2.0-only
#include "ops/device.h"

#include "base/error.h"
#include "base/suggest.h"
#include "kernel/counters.h"

/* As many indexes as fit a request. */
#define ENABLED_MAX 500

int counters_set_mode(const struct selection *link, unsigned int mask, const bool *with_optional)
{
	struct nldev_request request;
	struct nlmsghdr *header =
		&counters_prepare(&request, RDMA_NLDEV_CMD_STAT_SET, link)->header;
	int err;

	mnl_attr_put_u32(header, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_AUTO);
	mnl_attr_put_u32(header, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, mask);
	if (with_optional)
		mnl_attr_put_u8(header, RDMA_NLDEV_ATTR_STAT_OPCOUNTER_ENABLED, *with_optional);
	err = nldev_set(&request, NULL, NULL);

	if (err == -EOPNOTSUPP)
		return hint(err, "The driver of %s has no QP counters.", link->device->name);
	/* Linux 5.10 gives EINVAL for EBUSY, and also while auto mode is on already. */
	if (err == -EBUSY || (err == -EINVAL && !with_optional))
		return hint(err,
			    "Unbind the counters of %s/%u first, and end its auto mode; 'rdma statistic qp show' lists them.",
			    link->device->name, link->port);
	if (err == -EINVAL)
		return hint(err, "optional-counters here needs Linux 6.15.");
	return err;
}

static int find_index(const struct record *record, const char *name, struct ranges *indexes)
{
	struct suggestions suggestions = { .typed = name };

	for_each_counter_entry(entry, record) {
		uint32_t index = attrs_number_or(attr_payload(entry),
						 RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, 0);

		if (optional_counter_name(entry, false) &&
		    streq(optional_counter_name(entry, false), name)) {
			ranges_add(indexes, index, index);
			return 0;
		}
	}
	for_each_counter_entry(entry, record)
		if (optional_counter_name(entry, false))
			suggest_offer(&suggestions, optional_counter_name(entry, false));
	error_set("Unknown optional counter '%s'.", name);
	if (!suggestions.all.length)
		error_add("This port has none.");
	return suggest_hint(&suggestions, -ENOENT);
}

struct choice {
	struct string_list names;
	struct ranges indexes;
};

static int find_indexes(const struct record *record, void *context)
{
	struct choice *choice = context;
	int err = 0;

	vec_for_each(name, &choice->names)
		err = err ?: find_index(record, *name, &choice->indexes);
	ranges_sort(&choice->indexes);
	if (!err && ranges_size(&choice->indexes) > ENABLED_MAX)
		return fail("Name at most %d optional counters.", ENABLED_MAX);
	return err;
}

int counters_set_optional(const struct selection *link, const char *names)
{
	struct choice choice = { .names = names ? string_list_split(names, ",") :
						  (struct string_list){} };
	int err = counters_query_optional(link, find_indexes, &choice);
	struct nldev_request request;
	struct nlattr *nest;

	if (!err) {
		nldev_prepare(&request, RDMA_NLDEV_CMD_STAT_SET, link->device, link->port);
		nest = mnl_attr_nest_start(&request.header, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
		for_each_number(index, &choice.indexes)
			mnl_attr_put_u32(&request.header, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX,
					 index);
		mnl_attr_nest_end(&request.header, nest);
		err = nldev_set(&request, NULL, NULL);
	}
	string_list_free(&choice.names);
	ranges_free(&choice.indexes);
	return err;
}
