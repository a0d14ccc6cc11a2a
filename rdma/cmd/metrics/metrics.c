// SPDX-License-Identifier: GPL-2.0-only
/* rdma metrics */
#include "cmd/metrics/metrics.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/number.h"
#include "cli/program.h"
#include "cmd/commands.h"
#include "cmd/survey.h"
#include "output/stdout.h"

#define DEFAULT_LIMIT 500

enum {
	METRICS_LISTEN,
	METRICS_DEVICES,
	METRICS_LIMIT,
	METRICS_EXCLUDED
};

/* The address goes in .text, and the port in .number. */
static int parse_endpoint(struct arg *arg)
{
	const char *word = arg->word, *colon = strrchr(word, ':');
	int length = colon ? (int)(colon - word) : 0;
	bool bracketed = length > 2 && word[0] == '[' && colon[-1] == ']';

	if (!number_parse(colon ? colon + 1 : word, &arg->number) || !arg->number ||
	    arg->number > UINT16_MAX ||
	    (colon && !bracketed && (!length || strchr(word, ':') != colon)))
		return fail("Cannot listen on '%s'. Write a port from 1 to 65535 for this host alone, or an address too: 0.0.0.0:9315, [::]:9315.",
			    word);
	arg->text = colon ? xasprintf("%.*s", length - 2 * bracketed, word + bracketed) :
			    xstrdup("127.0.0.1");
	return 0;
}

static int serve(const struct request *request, uint64_t limit)
{
	const struct arg *listen = &request->args[METRICS_LISTEN];
	AUTO_FREE char *port = xasprintf("%" PRIu64, listen->number);
	AUTO_FREE char *entries = xasprintf("%" PRIu64, limit);

	return program_exec(request,
			    (const char *[]){ "rdma-exporter", listen->text, port, entries,
					      request->args[METRICS_DEVICES].word ?: "",
					      request->args[METRICS_EXCLUDED].word ?: "", NULL });
}

static int run_metrics(struct request *request)
{
	const struct arg *args = request->args;
	uint64_t limit = args[METRICS_LIMIT].given ? args[METRICS_LIMIT].number : DEFAULT_LIMIT;
	struct scope scope = metrics_scope(args[METRICS_DEVICES].word, args[METRICS_EXCLUDED].word);
	struct survey survey;
	int err;

	if (request->options->output.format != OUTPUT_TEXT)
		return fail(
			"Metrics come only as Prometheus text; for JSON or a table, see 'rdma usage'.");
	if (args[METRICS_LISTEN].given)
		return serve(request, limit);
	survey_init(&survey);
	err = survey_read_parts(request, &survey, &scope, ALL_PARTS);
	if (!err)
		metrics_write(&stdout_buffer, &survey, limit);
	survey_free(&survey);
	return err;
}

static const struct arg_kind arg_endpoint = { "[ADDRESS:]PORT", .parse = parse_endpoint };

static const struct param params[] = {
	[METRICS_LISTEN] = { "listen", &arg_endpoint,
			     .help = "serve over HTTP; on loopback unless an address is given" },
	[METRICS_DEVICES] = { "dev", &arg_device_names,
			      .help = "only these devices; the rest are served if one is missing" },
	[METRICS_LIMIT] = { "limit", &arg_u32,
			    .help = "the most cgroups, limits, QP counters and caps; 500 of each" },
	[METRICS_EXCLUDED] = EXCLUDED_PARAM,
	{},
};

const struct command cmd_metrics = {
	.help = "ports, usage, limits and traffic for Prometheus",
	.run = run_metrics,
	.params = params,
	.no_empty_json = true,
};
