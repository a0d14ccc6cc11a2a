// SPDX-License-Identifier: GPL-2.0-only
/* Running a request. */
#include "cli/request.h"

#include "base/error.h"
#include "cli/help.h"
#include "kernel/snapshot.h"
#include "output/stdout.h"

struct collector {
	const struct field *field;
	value_handler handler;
	void *context;
};

static int collect(const struct collector *collector, const struct record *record)
{
	struct value value = {};
	int err = collector->field ? record_get(record, collector->field, &value) : 0;

	if (!err && value.present)
		collector->handler(collector->field, &value, collector->context);
	return err;
}

int request_put(const struct request *request, const struct record *record)
{
	int matches = request->filter.terms.count ? filter_match(&request->filter, record) : 1;

	if (unlikely(request->collector) && matches > 0)
		return collect(request->collector, record);
	return matches > 0 ? sink_put(request->sink, record) : matches;
}

int request_emit(const struct record *record, void *context)
{
	const struct request *request = context;

	if (request->intercept)
		return request->intercept(record, request->intercept_context);
	return request_put(request, record);
}

int request_replace_listing(struct request *request, const struct record_type *type)
{
	sink_discard(request->sink);
	request->sink = NULL;
	return sink_open(&request->sink, type, &request->options->output, &request->filter);
}

static int end_listing(struct request *request)
{
	int err = request->sink ? sink_close(request->sink) : 0;

	request->sink = NULL;
	return err ?: stdout_flush();
}

int request_next_listing(struct request *request, const struct record_type *type)
{
	return end_listing(request) ?: request_replace_listing(request, type);
}

int request_tolerate(struct request *request, int err)
{
	if (!err || stdout_is_broken() || request->collector)
		return err;
	print_error();
	request->failed = true;
	return 0;
}

static int visit_link(struct request *request, const struct selection *link, link_visitor visit)
{
	int err = visit(request, link);

	/* EINVAL is all that the kernel says of a device that it no longer has. */
	if (err == -EINVAL && device_is_gone(link->device))
		err = hint(fail_kernel(-ENODEV, NULL), "%s went away while it was being read.",
			   link->device->name);
	return request_tolerate(request, err);
}

static int each_link(struct request *request, const struct selection *links, bool by_port,
		     link_visitor visit)
{
	const struct device *first = links->device;
	int err = first ? 0 : device_list(&first);

	for (const struct device *device = first; device && !err;
	     device = links->device ? NULL : device->next) {
		struct selection link = { device, links->port, links->portless };

		if (!by_port || link.port)
			err = visit_link(request, &link, visit);
		else if (!link.portless)
			for (link.port = 1; link.port <= device->port_count && !err; link.port++)
				err = visit_link(request, &link, visit);
	}
	return err;
}

int request_each_device(struct request *request, const struct selection *links, link_visitor visit)
{
	return each_link(request, links, false, visit);
}

int request_each_port(struct request *request, const struct selection *links, link_visitor visit)
{
	return each_link(request, links, true, visit);
}

static int run(struct request *request)
{
	const struct command *command = request->command;
	int err = 0;

	if (request->wants_help) {
		help_print(command, buffer_string(&request->path));
		return 0;
	}
	if (request->options->interval && !command->repeats)
		return fail("'%s' has no rates to print; leave out --interval.",
			    buffer_string(&request->path));
	if (command->records)
		err = request_replace_listing(request, command->records);
	return err ?: command->run(request);
}

/* Scripts parse the output of -j even when there is nothing in it, or the device is wrong. */
static bool owes_empty_json(const struct request *request)
{
	const struct command *command = request->command;

	return request->options->output.format == OUTPUT_JSON && command->run && !request->sink &&
	       !request->wants_help && !command->no_empty_json;
}

int run_command(const struct options *options, struct words words)
{
	struct request request;
	int err = request_parse(&request, options, words) ?: run(&request);

	request_tolerate(&request, err);
	if (owes_empty_json(&request))
		buffer_add_string(&stdout_buffer, options->output.pretty ? "[ ]\n" : "[]\n");
	if (end_listing(&request)) {
		print_error();
		request.failed = true;
	}
	request_free(&request);
	snapshot_end();
	return request.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int run_subcommand(struct words words, const char *label, value_handler handler, void *context)
{
	static const struct options plain;
	struct collector collector = { .handler = handler, .context = context };
	CLEANUP(request_free) struct request request;
	int err = request_parse(&request, &plain, words);

	if (err)
		return err;
	if (label && request.command->records)
		collector.field = field_find(request.command->records, label);
	request.collector = &collector;
	return run(&request);
}
