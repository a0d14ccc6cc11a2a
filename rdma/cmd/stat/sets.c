// SPDX-License-Identifier: GPL-2.0-only
/* Counter sets: QP counters that exist before their first QP and after their last. */
#include "base/error.h"
#include "cmd/fields.h"
#include "cmd/res/res.h"
#include "cmd/stat/stat.h"
#include "kernel/counters.h"
#include "uapi/rdma/rdma_ext.h"

enum {
	ARG_LINK,
	ARG_CNTN
};

struct description {
	uint32_t port;
	struct value sets, counters;
};

static const struct field fields[] = {
	LINK_HEAD_FROM(MEMBER(struct description, port)),
	{ "sets", FORMAT_UINT, "counter sets on the device, and their limit",
	  MEMBER(struct description, sets), .flags = FIELD_LIMITED },
	{ "counters", FORMAT_WORDS, "what a set counts", MEMBER(struct description, counters) },
	{},
};

static const struct record_type description_records = { "statistic qp describe", fields,
							.unfiltered = true };

struct described_port {
	struct request *request;
	const struct selection *link;
};

static int put_description(struct attrs reply, void *context)
{
	const struct described_port *port = context;
	struct description row = {
		.port = port->link->port,
		.sets = limited_value(attrs_number_or(reply, RDMA_EXT_ATTR_SETS, 0),
				      attrs_number_or(reply, RDMA_EXT_ATTR_SETS_MAX, 0)),
	};
	VEC(const char *) names = {};
	int err;

	for_each_attr(attr, reply)
		if (attr_type(attr) == RDMA_EXT_ATTR_STAT_NAME && attr_string(attr))
			vec_push(&names, attr_string(attr));
	row.counters =
		(struct value){ .words = names.items, .count = names.count, .present = true };
	err = request_put(port->request, &(struct record){ port->link->device, .data = &row });
	vec_free(&names);
	return err;
}

static int describe_port(struct request *request, const struct selection *link)
{
	return counter_set_describe(link, put_description,
				    &(struct described_port){ request, link });
}

const struct command cmd_statistic_qp_describe = {
	.help = "show what a counter set counts",
	.run = run_on_ports,
	.visit = describe_port,
	.params = optional_link_params,
	.records = &description_records,
};

static int run_create(struct request *request)
{
	const struct selection *link = &request->args[ARG_LINK].link;
	uint32_t cntn = 0;
	/* A wrong --columns or --sort must be refused before there is a set. */
	int err = request_replace_listing(request, &counter_records) ?:
			  counter_set_create(link, &cntn);

	if (err == -ENOSPC)
		return hint(err,
			    "Destroy one first; 'rdma resource show counter mode set' lists them.");
	return err ?: print_counter(request, link, cntn);
}

static const struct param create_params[] = {
	[ARG_LINK] = { "link", &arg_port, "the port whose QPs it will count", PARAM_REQUIRED },
	{},
};

const struct command cmd_statistic_qp_create = {
	.help = "make an empty counter set, which outlives its QPs",
	.run = run_create,
	.changes = true,
	.other_records = (const struct record_type *const[]){ &counter_records, NULL },
	.params = create_params,
	.help_if_bare = true,
};

static int run_destroy(struct request *request)
{
	const struct selection *link = &request->args[ARG_LINK].link;
	uint32_t cntn = request->args[ARG_CNTN].number;
	int err = counter_set_destroy(link, cntn);

	if (err == -EBUSY)
		return hint(err, "Unbind them first: rdma statistic qp unbind link %s/%u cntn %u",
			    link->device->name, link->port, cntn);
	return err;
}

static const struct param destroy_params[] = {
	[ARG_LINK] = { "link", &arg_port, "the port of the set", PARAM_REQUIRED },
	[ARG_CNTN] = { "cntn", &arg_u32, "the set", PARAM_REQUIRED },
	{},
};

const struct command cmd_statistic_qp_destroy = {
	.help = "destroy a counter set that has no QP",
	.run = run_destroy,
	.changes = true,
	.params = destroy_params,
	.help_if_bare = true,
};
