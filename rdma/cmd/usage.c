// SPDX-License-Identifier: GPL-2.0-only
/* rdma usage */
#include "survey/usage.h"
#include "cmd/commands.h"
#include "cmd/fields.h"
#include "cmd/survey.h"

#define OWNER(name) MEMBER(struct usage, owner.name)
#define COUNT(label, kind, format, help)                                                        \
	{                                                                                       \
		label, format, help, MEMBER(struct usage, counts[kind]), .flags = FIELD_LIMITED \
	}

static const struct field fields[] = {
	DEV_HEAD,
	{ "pid", FORMAT_UINT, "process", OWNER(pid) },
	{ "comm", FORMAT_STRING, "its name; a kernel module, kernel or unknown where there is none",
	  OWNER(comm) },
	{ "user", FORMAT_STRING, "user who runs it", OWNER(user), .prepare = prepare_users },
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
	COUNT("mr_mem", KIND_MR_MEM, FORMAT_BYTES, "registered bytes"),
	{ "memlock", FORMAT_BYTES, "bytes that the process has pinned, if it has a limit",
	  OWNER(memlock), .flags = FIELD_LIMITED },
	{ "hca_handle", FORMAT_UINT, "contexts charged to the cgroup that limits them",
	  MEMBER(struct usage, hca_handle), .flags = FIELD_LIMITED },
	{ "hca_object", FORMAT_UINT, "objects charged to the cgroup that limits them",
	  MEMBER(struct usage, hca_object), .flags = FIELD_LIMITED },
	{ "rate-max", FORMAT_RATE, "lowest cap on its rate", MEMBER(struct usage, rate_max) },
	{},
};

static const struct record_type usage_records = { "usage", .fields = fields };

enum {
	USAGE_BY,
	USAGE_DEVICES
};

/* These choose what is added up, so that "by user cgroup /a" has a meaning. The rest choose rows.
 */
static bool names_owner(const struct field *field)
{
	return field >= field_find(&usage_records, "pid") &&
	       field <= field_find(&usage_records, "job");
}

static bool owner_matches(const struct holding *holding, const void *filter)
{
	const struct usage alone = { .owner = holding->owner };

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

static int run_usage(struct request *request)
{
	CLEANUP(usage_table_clear) struct usage_table table = {};
	CLEANUP(survey_free) struct survey survey;
	struct filter owners = {}, rows = {};
	struct usage_query query = { request->args[USAGE_BY].number, .context = &owners };
	struct scope scope = { .devices = request->args[USAGE_DEVICES].word };
	int err;

	vec_for_each(term, &request->filter.terms) {
		struct filter *filter = names_owner(term->field) ? &owners : &rows;

		vec_push(&filter->terms, *term);
	}
	query.wanted = owners.terms.count ? owner_matches : NULL;
	scope.processes = query.wanted || query.by == BY_PROCESS || query.by == BY_USER;
	scope.maxima = query.by == BY_DEVICE;

	survey_init(&survey);
	err = survey_read_parts(request, &survey, &scope,
				PART_BIT(PART_LIMITS) | PART_BIT(PART_OBJECTS) |
					PART_BIT(PART_SRQS));
	usage_table_fill(&table, &survey, &query);
	err = err ?: print_rows(request, &table, &rows);
	vec_free(&owners.terms);
	vec_free(&rows.terms);
	return err;
}

static const struct param params[] = {
	[USAGE_BY] = { "by", &arg_grouping, .help = "what to add up by; process if left out" },
	[USAGE_DEVICES] = DEVICES_PARAM,
	{},
};

const struct command cmd_usage = {
	.help = "who holds how many objects and how much memory, beside the limits",
	.run = run_usage,
	.params = params,
	.records = &usage_records,
};
