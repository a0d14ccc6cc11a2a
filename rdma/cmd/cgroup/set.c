// SPDX-License-Identifier: GPL-2.0-only
/* rdma cgroup set, unset and exec */
#include <inttypes.h>
#include <unistd.h>

#include "base/error.h"
#include "base/number.h"
#include "base/signals.h"
#include "base/units.h"
#include "cmd/cgroup/cgroup.h"
#include "cmd/pace/pace.h"
#include "kernel/pace_cgroup.h"
#include "output/stdout.h"

/* As in a shell. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

/* The three commands have their parameters in the same places. */
enum {
	ARG_PATH,
	ARG_DEV,
	ARG_FIRST_KEY,
	ARG_RATE = ARG_FIRST_KEY + CGROUP_KEY_COUNT
};

/* name:all is the device that is called so, and index:N one whose name another has too. */
static int parse_any_device(struct arg *arg)
{
	const struct device **device = &arg->link.device;
	const char *word = arg->word;

	if (starts_with(word, "index:") && number_parse(word + strlen("index:"), &arg->number) &&
	    (*device = device_with_index(arg->number)))
		return 0;
	if (starts_with(word, "name:") && !device_find_everywhere(word + strlen("name:"), device))
		return 0;
	return device_find_everywhere(word, device);
}

static int parse_device_or_all(struct arg *arg)
{
	return streq(arg->word, "all") ? 0 : parse_any_device(arg);
}

const struct arg_kind arg_any_device = { "DEV", .parse = parse_any_device };

static int parse_limit(struct arg *arg)
{
	const struct arg_kind *kind = arg->param->kind;
	bool is_size = kind->max > CGROUP_COUNT_MAX;

	arg->number = CGROUP_UNLIMITED;
	if (streq(arg->word, "max"))
		return 0;
	if (is_size && units_parse_size(arg->word, &arg->number))
		return hint(-EINVAL, "%s takes a size, or max for no limit.", arg->param->word);
	if ((is_size || number_parse(arg->word, &arg->number)) && arg->number <= kind->max)
		return 0;
	return fail("%s must be a whole number from 0 to %" PRIu64 ", or max, not '%s'.",
		    arg->param->word, kind->max, arg->word);
}

static int parse_rate_limit(struct arg *arg)
{
	arg->number = CGROUP_NO_CAP;
	return streq(arg->word, "max") ? 0 : arg_rate.parse(arg);
}

static const struct arg_kind arg_rate_limit = { "RATE|max", .parse = parse_rate_limit };
static const struct arg_kind arg_device_or_all = { "DEV|all", .parse = parse_device_or_all };
static const struct arg_kind arg_count_limit = { "N|max", parse_limit, .max = CGROUP_COUNT_MAX };
static const struct arg_kind arg_size_limit = { "SIZE|max", parse_limit, .max = INT64_MAX };

static const struct arg *key_arg(const struct request *request, enum cgroup_key key)
{
	return &request->args[ARG_FIRST_KEY + key];
}

static bool names_keys(const struct request *request)
{
	for_each_cgroup_key(key)
		if (key_arg(request, key)->given)
			return true;
	return request->args[ARG_RATE].given;
}

static int check_some_device(void)
{
	const struct device_array *devices;
	const struct device *first;
	int err = device_list(&first);

	if (err || first)
		return err;
	err = device_list_everywhere(&devices);
	if (err || devices->count || device_next_unseen(NULL))
		return err;
	return fail("There is no RDMA device to limit; 'rdma link add' makes a soft one.");
}

/* Refuses the keys that the kernel lacks. With @lifting, no key at all means every one. */
static int take_keys(const struct request *request, struct cgroup_change *change, bool lifting)
{
	const struct device *any = change->device;
	int err = any ? 0 : device_list(&any);

	for_each_cgroup_key(key) {
		const struct arg *arg = key_arg(request, key);

		if (!err && arg->given)
			err = cgroup_key_check(key, any);
		if (arg->given || (lifting && !names_keys(request)))
			vec_push(&change->limits,
				 (struct cgroup_limit){ key,
							lifting ? CGROUP_UNLIMITED : arg->number });
	}
	return err;
}

/* Refuse what a device cannot enforce. Only lifting all caps passes over drivers that have none. */
static int take_rate(const struct request *request, struct cap_change *caps)
{
	const struct device *only = request->args[ARG_DEV].link.device;
	bool lifting = caps->rate == CGROUP_NO_CAP;
	const struct device_array *devices;
	int err;

	if (only)
		return cap_change_add(caps, only);
	err = device_list_everywhere(&devices);
	vec_for_each(each, devices) {
		const struct device *device = *each;
		bool others_may_pace = device->ext_caps && !pace_is_supported(device);

		if (err || (lifting && others_may_pace))
			continue;
		err = cap_change_add(caps, device);
		if (err && others_may_pace)
			error_add(
				"Name each device that can pace; 'rdma pace show limits' lists them.");
	}
	if (!err && !lifting && device_next_unseen(NULL))
		return device_fail_unseen(device_next_unseen(NULL));
	return err;
}

/* Rates come last, since the cgroup may have to be created first. */
static int apply_both(struct cgroup_change *change, struct cap_change *caps)
{
	HOLD_SIGNALS;
	int err = cgroup_change_apply(change);

	if (err)
		return err;
	err = cap_change_apply(caps);
	if (err)
		cgroup_change_undo(change);
	return err;
}

static int apply_limits(const struct request *request, struct cgroup_change *change,
			struct cap_change *caps)
{
	bool has_device = request->args[ARG_DEV].given;
	int err;

	if (has_device && !names_keys(request))
		return fail("Please provide a limit after the device, such as 'hca_object 1000'.");
	if (!has_device && names_keys(request))
		return fail("Please provide dev (the device that the limits are for, or all).");
	change->device = request->args[ARG_DEV].link.device;
	err = has_device && !change->device ? check_some_device() : 0;
	if (!err && has_device)
		err = take_keys(request, change, false);
	caps->path = change->path;
	caps->rate = request->args[ARG_RATE].number;
	if (!err && request->args[ARG_RATE].given)
		err = take_rate(request, caps);
	err = err ?: apply_both(change, caps);
	if (err)
		return err;
	cgroup_note_holdings(change);
	if (caps->rate != CGROUP_NO_CAP)
		vec_for_each(device, &caps->devices)
			pace_note_uncovered(*device, caps->path, caps->rate);
	return 0;
}

static int run_set(struct request *request)
{
	CLEANUP(cgroup_change_free)
	struct cgroup_change change = { .path = request->args[ARG_PATH].text };
	CLEANUP(cap_change_free) struct cap_change caps = {};

	return apply_limits(request, &change, &caps);
}

/* The command takes this process's place, so its signals and its status need no go-between. */
static int run_exec(struct request *request)
{
	CLEANUP(cgroup_change_free)
	struct cgroup_change change = { .path = request->args[ARG_PATH].text, .enter = true };
	CLEANUP(cap_change_free) struct cap_change caps = {};
	const struct words *command = &request->tail;
	AUTO_FREE char **argv = xcalloc(command->count + 1, sizeof(*argv));
	int err;

	if (!command->count)
		return fail("Please provide the command to run, after '--'.");
	if (request->options->batch)
		return fail(
			"exec would end the batch; use 'cgroup set' here, and run the command apart.");
	err = apply_limits(request, &change, &caps);
	if (err)
		return err;

	memcpy(argv, command->next, command->count * sizeof(*argv));
	execvp(argv[0], argv);
	err = fail_errno(-errno, "Cannot run '%s'", argv[0]);
	cap_change_undo(&caps);
	cgroup_change_undo(&change);
	print_error();
	exit(err == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* With no key named, lift the caps that there are; a kernel that cannot pace has none. */
static int take_present_caps(const struct request *request, struct cap_change *caps)
{
	CLEANUP(cgroup_caps_free) struct cgroup_caps present = {};
	const struct device *only = request->args[ARG_DEV].link.device;
	int err = cgroup_caps_read(&present, caps->path);

	vec_for_each(cap, &present)
		if (!err && streq(cap->path, caps->path) && (!only || cap->device == only))
			err = cap_change_add(caps, cap->device);
	return err;
}

static int run_unset(struct request *request)
{
	CLEANUP(cgroup_change_free)
	struct cgroup_change change = { request->args[ARG_PATH].text,
					.device = request->args[ARG_DEV].link.device };
	CLEANUP(cap_change_free) struct cap_change caps = { change.path, .rate = CGROUP_NO_CAP };
	int err = take_keys(request, &change, true);

	if (!err && request->args[ARG_RATE].given)
		err = take_rate(request, &caps);
	else if (!err && !names_keys(request))
		err = take_present_caps(request, &caps);
	return err ?: apply_both(&change, &caps);
}

/* clang-format off */
#define COUNT_LIMIT(id, name, text) { name, &arg_count_limit, .help = "the most " text },
#define SIZE_LIMIT(id, name, text) { name, &arg_size_limit, .help = "the most " text },
#define RATE_LIMIT { "rate", &arg_rate_limit, .help = "the most that all its QPs send together" }
#define BARE_KEY(id, name, text) { name, .help = "the limit on " text },

static const struct param set_params[] = {
	{ NULL, &arg_cgroup, "the cgroup", PARAM_REQUIRED },
	{ "dev", &arg_device_or_all, "the device, or each one in any network namespace", PARAM_REQUIRED },
	CGROUP_KEYS(COUNT_LIMIT, SIZE_LIMIT)
	RATE_LIMIT,
	{},
};

static const struct param exec_params[] = {
	{ NULL, &arg_cgroup, "the cgroup, which is created if need be", PARAM_REQUIRED },
	{ "dev", &arg_device_or_all, .help = "the device to set limits for, or each present one" },
	CGROUP_KEYS(COUNT_LIMIT, SIZE_LIMIT)
	RATE_LIMIT,
	{},
};

static const struct param unset_params[] = {
	{ NULL, &arg_cgroup, "the cgroup", PARAM_REQUIRED },
	{ "dev", &arg_device_or_all, .help = "only on this device" },
	CGROUP_KEYS(BARE_KEY, BARE_KEY)
	{ "rate", .help = "the cap on what it sends" },
	{},
};
/* clang-format on */

const struct command cgroup_set = {
	.help = "limit a cgroup and all below it",
	.run = run_set,
	.params = set_params,
};

const struct command cgroup_unset = {
	.help = "lift the named limits of a cgroup, or all of them",
	.run = run_unset,
	.params = unset_params,
};

const struct command cgroup_exec = {
	.help = "run a command in a cgroup, under these limits",
	.run = run_exec,
	.params = exec_params,
	.tail = "COMMAND ...",
	.remedy = "The command to run goes after '--'.",
	.no_empty_json = true,
};
