// SPDX-License-Identifier: GPL-2.0-only
/* The counters that a port keeps only when asked to. */
#include "base/error.h"
#include "base/suggest.h"
#include "cmd/fields.h"
#include "cmd/stat/stat.h"

/* As many indexes as fit a request. */
#define ENABLED_MAX 500

static struct attrs counters_of(const struct record *record)
{
	return attr_payload(record_attr(record, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS));
}

/* NULL if the counter is not optional, or if it is off and @only_enabled. */
static const char *optional_name(const struct nlattr *entry, bool only_enabled)
{
	struct attrs counter = attr_payload(entry);
	uint64_t enabled;

	if (!attr_number(attrs_find(counter, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC), &enabled) ||
	    (only_enabled && !enabled))
		return NULL;
	return attrs_string(counter, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME);
}

static struct value list_names(const struct record *record, bool only_enabled)
{
	static VEC(const char *) names;

	names.count = 0;
	for_each_attr(entry, counters_of(record))
		if (optional_name(entry, only_enabled))
			vec_push(&names, optional_name(entry, only_enabled));
	return (struct value){ .words = names.items, .count = names.count, .present = names.count };
}

static int get_enabled(const struct record *record, UNUSED const struct field *field,
		       struct value *value)
{
	*value = list_names(record, true);
	return 0;
}

static int get_supported(const struct record *record, UNUSED const struct field *field,
			 struct value *value)
{
	*value = list_names(record, false);
	return 0;
}

static const struct field enabled_fields[] = {
	SHORT_LINK_HEAD,
	{ "optional-counters", FORMAT_WORDS, "those that are on", .get = get_enabled,
	  .text = "optional-counters \n%", .separator = ",\n" },
	{},
};

static const struct field supported_fields[] = {
	SHORT_LINK_HEAD,
	{ "supported optional-counters", FORMAT_WORDS, "those that the port has",
	  .get = get_supported, .text = "supported optional-counters \n%", .separator = ",\n" },
	{},
};

static const struct record_type enabled_records = { "statistic mode", enabled_fields,
						    .unfiltered = true };
static const struct record_type supported_records = { "statistic mode supported", supported_fields,
						      .unfiltered = true };

static int ignore(UNUSED const struct record *record, UNUSED void *context)
{
	return 0;
}

/* -EOPNOTSUPP if the port has counters, but the kernel knows nothing of optional ones. */
static int query_port(const struct selection *link, record_handler handler, void *context)
{
	int err = device_query(link->device, link->port, RDMA_NLDEV_CMD_STAT_GET_STATUS, handler,
			       context);

	if (err != -EINVAL)
		return err;
	return query_port_counters(link, ignore, NULL) ?:
							 hint(fail_kernel(-EOPNOTSUPP, NULL),
							      "This kernel has no optional counters; they came in Linux 5.16.");
}

static int emit_if_any(const struct record *record, void *context)
{
	const struct request *request = context;

	if (!list_names(record, request->command == &cmd_statistic_mode).present)
		return 0;
	return request_emit(record, context);
}

static int show_port(struct request *request, const struct selection *link)
{
	int err = query_port(link, emit_if_any, request);

	return err == -EOPNOTSUPP ? 0 : err;
}

static int run_mode(struct request *request)
{
	return request_each_port(request, &request->args[0].link, show_port);
}

const struct command cmd_statistic_mode = {
	.help = "show which optional counters are on",
	.run = run_mode,
	.params = bare_link_params,
	.records = &enabled_records,
};

const struct command cmd_statistic_mode_supported = {
	.help = "show which optional counters there are",
	.run = run_mode,
	.params = optional_link_params,
	.records = &supported_records,
};

enum {
	SET_LINK,
	SET_COUNTERS
};

static int find_index(const struct record *record, const char *name, struct ranges *indexes)
{
	struct suggestions suggestions = { .typed = name };

	for_each_attr(entry, counters_of(record)) {
		uint64_t index = attrs_number_or(attr_payload(entry),
						 RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, 0);

		if (optional_name(entry, false) && streq(optional_name(entry, false), name)) {
			ranges_add(indexes, index, index);
			return 0;
		}
	}
	for_each_attr(entry, counters_of(record))
		if (optional_name(entry, false))
			suggest_offer(&suggestions, optional_name(entry, false));
	error_set("Unknown optional counter '%s'.", name);
	if (!suggestions.all.length)
		error_add("This port has none.");
	return suggest_hint(&suggestions, -ENOENT);
}

static int find_indexes(const struct record *record, void *context)
{
	struct arg *counters = context;
	AUTO_FREE char *list = xstrdup(counters->word);
	int err = 0;

	for (char *rest = list; rest && !err;)
		err = find_index(record, strsep(&rest, ","), &counters->list);
	ranges_sort(&counters->list);
	return err;
}

/* The list replaces what was on, so unset sends an empty one. */
static int run_set(struct request *request)
{
	const struct selection *link = &request->args[SET_LINK].link;
	struct arg *counters = &request->args[SET_COUNTERS];
	int err = query_port(link, counters->word ? find_indexes : ignore, counters);
	struct nldev_request message;
	struct nlattr *nest;

	if (err)
		return err;
	if (ranges_size(&counters->list) > ENABLED_MAX)
		return fail("Name at most %d optional counters.", ENABLED_MAX);
	nldev_prepare(&message, RDMA_NLDEV_CMD_STAT_SET, link->device, link->port);
	nest = mnl_attr_nest_start(&message.header, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	vec_for_each(range, &counters->list)
		for (uint64_t i = 0; i <= range->last - range->first; i++)
			mnl_attr_put_u32(&message.header, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX,
					 range->first + i);
	mnl_attr_nest_end(&message.header, nest);
	return nldev_set(&message.header, NULL, NULL);
}

static const struct arg_kind arg_counter_names = { "NAME,...", arg_parse_name, .max = UINT16_MAX };

static const struct param set_params[] = {
	[SET_LINK] = { "link", &arg_port, "the port to change", PARAM_REQUIRED },
	[SET_COUNTERS] = { "optional-counters", &arg_counter_names,
			   "the counters to have on; the rest go off", PARAM_REQUIRED },
	{},
};

const struct command cmd_statistic_set = {
	.help = "choose the optional counters of a port",
	.run = run_set,
	.params = set_params,
	.help_if_bare = true,
};

static const struct param unset_params[] = {
	[SET_LINK] = { "link", &arg_port, "the port to change", PARAM_REQUIRED },
	[SET_COUNTERS] = { "optional-counters", NULL, "all of them", PARAM_REQUIRED },
	{},
};

const struct command cmd_statistic_unset = {
	.help = "turn them all off",
	.run = run_set,
	.params = unset_params,
	.help_if_bare = true,
};
