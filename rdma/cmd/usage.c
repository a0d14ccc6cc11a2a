// SPDX-License-Identifier: GPL-2.0-only
/* rdma usage */
#include "survey/usage.h"
#include "base/clock.h"
#include "cmd/commands.h"
#include "cmd/fields.h"
#include "cmd/survey.h"
#include "kernel/snapshot.h"
#include "output/stdout.h"

#define OWNER(name) MEMBER(struct usage, owner.name)
#define COUNT(label, kind, format, help)                                                        \
	{                                                                                       \
		label, format, help, MEMBER(struct usage, counts[kind]), .flags = FIELD_LIMITED \
	}

#define FLOW(signal) MEMBER(struct usage, flow.of[signal])

static const struct field fields[] = {
	DEV_HEAD,
	NETNS_FIELD,
	{ "pid", FORMAT_UINT, "process", OWNER(pid) },
	{ "comm", FORMAT_STRING, "its name; a kernel module, kernel or unknown where there is none",
	  OWNER(comm) },
	{ "user", FORMAT_STRING, "user who runs it", OWNER(user), .prepare = prepare_users,
	  .match = match_user },
	{ "cgroup", FORMAT_STRING, "cgroup; as a filter, with all below it", OWNER(cgroup),
	  .prepare = prepare_cgroup, .match = match_cgroup },
	{ "job", FORMAT_STRING, "Slurm job, pod, container or systemd unit", OWNER(job) },
	COUNT("ctx", KIND_CTX, FORMAT_UINT, "contexts"),
	COUNT("pd", KIND_PD, FORMAT_UINT, "protection domains"),
	COUNT("cq", KIND_CQ, FORMAT_UINT, "completion queues"),
	COUNT("qp", KIND_QP, FORMAT_UINT, "queue pairs"),
	COUNT("srq", KIND_SRQ, FORMAT_UINT, "shared receive queues"),
	COUNT("mr", KIND_MR, FORMAT_UINT, "memory regions"),
	COUNT("cm_id", KIND_CM_ID, FORMAT_UINT, "connection manager IDs"),
	{ "other", FORMAT_UINT, "objects that are charged but in no listing, such as DEVX's",
	  MEMBER(struct usage, other) },
	COUNT("mr_mem", KIND_MR_MEM, FORMAT_BYTES, "registered bytes"),
	{ "memlock", FORMAT_BYTES, "bytes that the process has pinned, if it has a limit",
	  OWNER(memlock), .flags = FIELD_LIMITED },
	{ "hca_handle", FORMAT_UINT, "contexts charged to the cgroup that limits them",
	  MEMBER(struct usage, hca_handle), .flags = FIELD_LIMITED },
	{ "hca_object", FORMAT_UINT, "objects charged to the cgroup that limits them",
	  MEMBER(struct usage, hca_object), .flags = FIELD_LIMITED },
	{ "rate-max", FORMAT_RATE, "lowest cap on its rate", MEMBER(struct usage, rate_max) },
	{ "tx", FORMAT_RATE, "sent; with --interval", FLOW(SIGNAL_TX_BYTES) },
	{ "rx", FORMAT_RATE, "received; with --interval", FLOW(SIGNAL_RX_BYTES) },
	{ "tx_pkts", FORMAT_UINT, "packets sent each second; with --interval",
	  FLOW(SIGNAL_TX_PACKETS) },
	{ "rx_pkts", FORMAT_UINT, "packets received each second; with --interval",
	  FLOW(SIGNAL_RX_PACKETS) },
	{ "source", FORMAT_ENUM, "where those figures come from", MEMBER(struct usage, source),
	  .names = &traffic_source_names },
	{ "unmeasured", FORMAT_ENUM, "why there are none", MEMBER(struct usage, unmeasured),
	  .names = &doubt_names },
	{},
};

static const struct record_type usage_records = { "usage", .fields = fields };

enum {
	USAGE_BY,
	USAGE_DEVICES,
	USAGE_EXCLUDED
};

/* These choose what is added up, so that "by user cgroup /a" has a meaning. The rest choose rows.
 */
static bool names_owner(const struct field *field)
{
	return field >= field_find(&usage_records, "pid") &&
	       field <= field_find(&usage_records, "job");
}

static bool owner_matches(const struct owner *owner, const void *filter)
{
	const struct usage alone = { .owner = *owner };

	return filter_match(filter, &(struct record){ .data = &alone }) > 0;
}

static int print_rows(struct request *request, const struct usage_table *table,
		      const struct filter *filter)
{
	int err = 0;

	for (size_t i = 0; i < table->rows.count && !err; i++) {
		const struct usage *row = table->rows.items[i];
		const struct record record = { .device = row->device, .data = row };

		if (filter_match(filter, &record) > 0)
			err = sink_put(request->sink, &record);
	}
	return err;
}

struct report {
	struct request *request;
	struct survey survey;
	struct scope scope;
	struct usage_query query;
	struct filter owners, rows; /* share the request's terms */
	struct usage_table table;
};

static void free_report(struct report *report)
{
	usage_table_clear(&report->table);
	survey_free(&report->survey);
	vec_free(&report->owners.terms);
	vec_free(&report->rows.terms);
}

static int read_host(struct report *report)
{
	unsigned int parts = PART_BIT(PART_LIMITS) | PART_BIT(PART_OBJECTS) | PART_BIT(PART_SRQS);

	if (report->scope.traffic)
		parts |= PART_BIT(PART_COUNTERS);
	return survey_read_parts(report->request, &report->survey, &report->scope, parts);
}

static int print_usage(struct report *report)
{
	int err = read_host(report);

	usage_table_fill(&report->table, &report->survey, &report->query);
	return err ?: print_rows(report->request, &report->table, &report->rows);
}

/* Once is enough. A script that reads JSON has the fields source and unmeasured. */
static void advise(struct report *report)
{
	const char *advice = usage_advice(&report->table, &report->survey);

	if (!advice || !report->scope.advice)
		return;
	if (survey_may_have_wrapped(&report->survey))
		print_notice(
			"Note: A port was so busy that a QP's sequence number may have gone all the way round. Use a shorter interval.");
	print_notice("Note: %s", advice);
	report->scope.advice = false;
}

static int print_each_interval(struct report *report)
{
	struct request *request = report->request;
	const struct options *options = request->options;
	uint64_t due = clock_now();
	int err = read_host(report);

	for (uint64_t left = options->count ?: UINT64_MAX; left && !err; left--) {
		snapshot_end();
		clock_sleep_period(&due, options->interval);
		err = print_usage(report);
		if (!err && left > 1)
			err = request_next_listing(request, &usage_records);
		advise(report);
	}
	return err;
}

static int run_usage(struct request *request)
{
	const struct options *options = request->options;
	CLEANUP(free_report) struct report report = { .request = request };
	enum grouping by = request->args[USAGE_BY].number;

	vec_for_each(term, &request->filter.terms) {
		struct filter *filter = names_owner(term->field) ? &report.owners : &report.rows;

		vec_push(&filter->terms, *term);
	}
	report.query = (struct usage_query){ by, report.owners.terms.count ? owner_matches : NULL,
					     &report.owners, .busiest_first = true };
	report.scope = (struct scope){
		.devices = request->args[USAGE_DEVICES].word,
		.excluded = request->args[USAGE_EXCLUDED].word,
		.processes = report.query.wanted || by == BY_PROCESS || by == BY_USER,
		.qps = options->interval,
		.traffic = options->interval,
		.advice = options->interval && options->output.format != OUTPUT_JSON,
		.maxima = by == BY_DEVICE,
	};
	survey_init(&report.survey);
	return options->interval ? print_each_interval(&report) : print_usage(&report);
}

static const struct param params[] = {
	[USAGE_BY] = { "by", &arg_grouping, .help = "what to add up by; process if left out" },
	[USAGE_DEVICES] = DEVICES_PARAM,
	[USAGE_EXCLUDED] = EXCLUDED_PARAM,
	{},
};

const struct command cmd_usage = {
	.help = "who holds what, beside the limits; with --interval, who is sending",
	.run = run_usage,
	.params = params,
	.records = &usage_records,
	.repeats = true,
};
