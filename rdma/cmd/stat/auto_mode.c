// SPDX-License-Identifier: GPL-2.0-only
/* Whether a port binds new QPs to counters by itself, and how it groups them. */
#include "base/error.h"
#include "cmd/fields.h"
#include "cmd/stat/stat.h"
#include "kernel/counters.h"

const char *const auto_mode_criteria[] = { "", "type", "pid", "type,pid" };

static int get_mode(const struct record *record, UNUSED const struct field *field,
		    struct value *value)
{
	uint64_t mask = record_number_or(record, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, 0) &
			(RDMA_COUNTER_MASK_QP_TYPE | RDMA_COUNTER_MASK_PID);
	static struct buffer text;
	bool optional = record_number_or(record, RDMA_NLDEV_ATTR_STAT_OPCOUNTER_ENABLED, false);

	*value = text_value("qp auto off");
	if (!mask ||
	    record_number_or(record, RDMA_NLDEV_ATTR_STAT_MODE, 0) != RDMA_COUNTER_MODE_AUTO)
		return 0;
	text.length = 0;
	buffer_printf(&text, "qp auto %s on optional-counters %s", auto_mode_criteria[mask],
		      optional ? "on" : "off");
	*value = text_value(buffer_string(&text));
	return 0;
}

static const struct field fields[] = {
	LINK_HEAD,
	{ "mode", FORMAT_STRING, "how new QPs are bound to counters", .get = get_mode },
	{},
};

static const struct record_type mode_records = { "statistic qp mode", fields, .unfiltered = true };

static int show_port(struct request *request, const struct selection *link)
{
	return counters_get_mode(link, request_emit, request);
}

static int run_mode(struct request *request)
{
	return request_each_port(request, &request->args[0].link, show_port);
}

const struct command cmd_statistic_qp_mode = {
	.help = "show how ports bind new QPs to counters",
	.run = run_mode,
	.params = optional_link_params,
	.records = &mode_records,
};

enum {
	SET_LINK,
	SET_AUTO,
	SET_OPTIONAL_COUNTERS
};

/* "off", or "CRITERIA on". The number is the mask. */
static int parse_criteria(struct arg *arg)
{
	AUTO_FREE char *list = xstrdup(arg->word);
	const char *next;

	if (abbreviates(arg->word, "off"))
		return 0;
	for (char *rest = list; rest;) {
		const char *criterion = strsep(&rest, ",");

		if (streq(criterion, "type"))
			arg->number |= RDMA_COUNTER_MASK_QP_TYPE;
		else if (streq(criterion, "pid"))
			arg->number |= RDMA_COUNTER_MASK_PID;
		else
			return fail("Unknown parameter '%s'. Write 'auto type on', 'auto pid on', 'auto type,pid on' or 'auto off'.",
				    criterion);
	}
	next = words_take(arg->rest);
	if (!next || !abbreviates(next, "on"))
		return fail("Please provide 'on' after 'auto %s', or write 'auto off'.", arg->word);
	return 0;
}

static int set_port(struct request *request, const struct selection *link)
{
	const struct arg *optional = &request->args[SET_OPTIONAL_COUNTERS];
	struct nldev_request message;
	struct nlmsghdr *header = counters_prepare(&message, RDMA_NLDEV_CMD_STAT_SET, link);
	int err;

	mnl_attr_put_u32(header, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_AUTO);
	mnl_attr_put_u32(header, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK,
			 request->args[SET_AUTO].number);
	if (optional->given)
		mnl_attr_put_u8(header, RDMA_NLDEV_ATTR_STAT_OPCOUNTER_ENABLED, optional->number);
	err = nldev_set(header, NULL, NULL);

	if (err == -EOPNOTSUPP)
		return hint(err, "The driver of %s has no QP counters.", link->device->name);
	if (err == -EBUSY)
		return hint(err,
			    "Unbind the counters of %s/%u first; 'rdma statistic qp show' lists them.",
			    link->device->name, link->port);
	if (err == -EINVAL && optional->given)
		return hint(err, "optional-counters here needs Linux 6.15.");
	return err;
}

static int run_set(struct request *request)
{
	const struct arg *args = request->args;

	if (args[SET_AUTO].given)
		return request_each_port(request, &args[SET_LINK].link, set_port);
	if (args[SET_OPTIONAL_COUNTERS].given)
		return fail(
			"Please provide 'auto' as well: optional-counters is part of that mode.");
	return request_replace_listing(request, &mode_records) ?: run_mode(request);
}

static const struct arg_kind arg_criteria = {
	"{type|pid|type,pid on | off}",
	parse_criteria,
	.choices = (const char *const[]){ "type", "pid", "type,pid", "off", NULL },
};

static const struct param set_params[] = {
	[SET_LINK] = { "link", &arg_ports, "the device or port to change", PARAM_REQUIRED },
	[SET_AUTO] = { "auto", &arg_criteria,
		       .help = "one counter for each QP type, each thread or both" },
	[SET_OPTIONAL_COUNTERS] = { "optional-counters", &arg_exact_on_off,
				    .help = "whether those hold the optional counters too" },
	{},
};

const struct command cmd_statistic_qp_set = {
	.help = "bind new QPs to counters automatically",
	.run = run_set,
	.params = set_params,
	.other_records = (const struct record_type *const[]){ &mode_records, NULL },
	.help_if_bare = true,
};
