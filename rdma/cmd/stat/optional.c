// SPDX-License-Identifier: GPL-2.0-only
/* The counters that a port keeps only when asked to. */
#include <errno.h>

#include "cmd/fields.h"
#include "cmd/stat/stat.h"
#include "kernel/counters.h"
#include "ops/device.h"
#include "syntax/change_params.h"

static struct value list_names(const struct record *record, bool only_enabled)
{
	static VEC(const char *) names;

	names.count = 0;
	for_each_counter_entry(entry, record)
		if (optional_counter_name(entry, only_enabled))
			vec_push(&names, optional_counter_name(entry, only_enabled));
	return (struct value){ .words = names.items, .count = names.count, .present = names.count };
}

static struct value get_enabled(const struct record *record, const struct field *)
{
	return list_names(record, true);
}

static struct value get_supported(const struct record *record, const struct field *)
{
	return list_names(record, false);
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

static int emit_if_any(const struct record *record, void *context)
{
	const struct request *request = context;

	if (!list_names(record, request->command == &cmd_statistic_mode).present)
		return 0;
	return request_emit(record, context);
}

static int show_port(struct request *request, const struct selection *link)
{
	int err = counters_query_optional(link, emit_if_any, request);

	return err == -EOPNOTSUPP ? 0 : err;
}

const struct command cmd_statistic_mode = {
	.help = "show which optional counters are on",
	.run = run_on_ports,
	.visit = show_port,
	.params = bare_link_params,
	.records = &enabled_records,
};

const struct command cmd_statistic_mode_supported = {
	.help = "show which optional counters there are",
	.run = run_on_ports,
	.visit = show_port,
	.params = optional_link_params,
	.records = &supported_records,
};

static int run_set(struct request *request)
{
	return counters_set_optional(request_link(request), request->args[COUNTERS_CHOICE].word);
}

const struct command cmd_statistic_set = {
	.help = "choose the optional counters of a port",
	.run = run_set,
	.changes = true,
	.params = statistic_set_params,
	.help_if_bare = true,
};

const struct command cmd_statistic_unset = {
	.help = "turn them all off",
	.run = run_set,
	.changes = true,
	.params = statistic_unset_params,
	.help_if_bare = true,
};
