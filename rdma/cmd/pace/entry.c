// SPDX-License-Identifier: GPL-2.0-only
/* rdma pace alloc, set and free */
#include <inttypes.h>

#include "base/error.h"
#include "base/units.h"
#include "cli/request.h"
#include "cmd/pace/pace.h"
#include "kernel/pace.h"

static int parse_bounded_size(struct arg *arg)
{
	int err = units_parse_size(arg->word, &arg->number);

	if (err || arg->number <= arg->param->kind->max)
		return err;
	return fail("%s must be at most %" PRIu64 " bytes, not '%s'.", arg->param->word,
		    arg->param->kind->max, arg->word);
}

static const struct arg_kind arg_burst = { "SIZE", parse_bounded_size, .max = UINT32_MAX };
static const struct arg_kind arg_pktsize = { "SIZE", parse_bounded_size, .max = UINT16_MAX };

#define RATE_HELP "such as 100mbit or 2.5gbit"
#define BURST_HELP "bytes that may be sent at once after an idle time; 0 for the default"

enum {
	ALLOC_DEV,
	ALLOC_RATE,
	ALLOC_BURST,
	ALLOC_PKTSIZE,
	ALLOC_DEDICATED
};

static int run_alloc(struct request *request)
{
	const struct arg *args = request->args;
	const struct device *device = args[ALLOC_DEV].link.device;
	const struct pace_params params = {
		.rate = args[ALLOC_RATE].number,
		.burst = args[ALLOC_BURST].number,
		.pktsize = args[ALLOC_PKTSIZE].number,
		.dedicated = args[ALLOC_DEDICATED].given,
	};
	struct pace_entry entry;

	return pace_alloc(device, &params, &entry) ?:
		       request_emit(&(struct record){ .device = device, .data = &entry }, request);
}

static const struct param alloc_params[] = {
	[ALLOC_DEV] = PACE_DEV_PARAM,
	[ALLOC_RATE] = { "rate", &arg_rate, RATE_HELP, PARAM_REQUIRED },
	[ALLOC_BURST] = { "burst", &arg_burst, .help = BURST_HELP },
	[ALLOC_PKTSIZE] = { "pktsize", &arg_pktsize,
			    .help = "typical packet size, a hint for hardware" },
	[ALLOC_DEDICATED] = { "dedicated", NULL,
			      .help = "share the entry with no other allocation" },
	{},
};

const struct command pace_alloc_command = {
	.help = "allocate an entry, and print it",
	.run = run_alloc,
	.changes = true,
	.params = alloc_params,
	.records = &(const struct record_type){ "pace", pace_entry_fields, .unfiltered = true },
};

enum {
	ENTRY_DEV,
	ENTRY_INDEX,
	SET_RATE,
	SET_BURST
};

static int explain_refusal(const struct arg *args, int err)
{
	const struct device *device = args[ENTRY_DEV].link.device;
	uint32_t index = args[ENTRY_INDEX].number;

	if (err == -ENOENT)
		return pace_find_entry(device, index, &(struct pace_entry){}) ?: err;
	if (err == -EBUSY)
		return hint(err, "'rdma pace show binding dev %s index %u' says who is bound.",
			    device->name, index);
	return err;
}

static int run_set(struct request *request)
{
	const struct arg *args = request->args;
	const uint32_t burst = args[SET_BURST].number;

	if (!args[SET_RATE].given && !args[SET_BURST].given)
		return fail("Please provide rate, burst or both.");
	return explain_refusal(args, pace_set(args[ENTRY_DEV].link.device, args[ENTRY_INDEX].number,
					      args[SET_RATE].given ? &args[SET_RATE].number : NULL,
					      args[SET_BURST].given ? &burst : NULL));
}

static const struct param set_params[] = {
	[ENTRY_DEV] = PACE_DEV_PARAM,
	[ENTRY_INDEX] = PACE_INDEX_PARAM,
	[SET_RATE] = { "rate", &arg_rate, .help = RATE_HELP },
	[SET_BURST] = { "burst", &arg_burst, .help = BURST_HELP },
	{},
};

const struct command pace_set_command = {
	.help = "change an entry under live traffic",
	.run = run_set,
	.changes = true,
	.params = set_params,
};

static int run_free(struct request *request)
{
	const struct arg *args = request->args;

	return explain_refusal(args,
			       pace_free(args[ENTRY_DEV].link.device, args[ENTRY_INDEX].number));
}

static const struct param free_params[] = {
	[ENTRY_DEV] = PACE_DEV_PARAM,
	[ENTRY_INDEX] = PACE_INDEX_PARAM,
	{},
};

const struct command pace_free_command = {
	.help = "drop one allocation of an entry",
	.run = run_free,
	.changes = true,
	.params = free_params,
};
