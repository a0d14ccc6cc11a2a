// SPDX-License-Identifier: GPL-2.0-only
/* rdma config apply: kind by kind, find the devices, read what is there, and run what differs. */
#include <dirent.h>
#include <fnmatch.h>
#include <net/if.h>

#include "base/error.h"
#include "cmd/config/config.h"
#include "cmd/config/present.h"
#include "kernel/cgroupfs_change.h"
#include "kernel/cgroupfs_tree.h"
#include "kernel/pace.h"
#include "kernel/snapshot.h"
#include "output/stdout.h"

enum {
	ARG_FILE,
	ARG_DRY_RUN,
	ARG_MISSING_OK
};

struct run {
	struct request *request;
	bool is_dry;
	bool is_whole; /* the files describe the host: a directory, or a file as save writes it */
	bool all_read; /* no file was left out */
	VEC(char *) files;
	struct settings wanted, renames;
	struct inventory inventory;
	const struct setting *last_missing;
};

/* If @err is one, print it with the line that it came from. Gives @err back. */
static int report(const struct run *run, const struct setting *setting, int err)
{
	if (err)
		error_locate(setting->file, setting->line);
	request_tolerate(run->request, err);
	return err;
}

static void report_missing(struct run *run, const struct setting *setting, const char *what,
			   const char *name)
{
	const struct setting *last = run->last_missing;

	run->last_missing = setting;
	if (last && last->file == setting->file && last->line == setting->line)
		return;
	print_notice("%s:%lu: There is no %s %s yet; skipped.", setting->file, setting->line, what,
		     name);
	run->request->failed |= !run->request->args[ARG_MISSING_OK].given;
}

/* A name that the files change still means that device once it has changed. */
static int find_device(const struct run *run, const struct setting *setting,
		       struct known_device **known)
{
	const char *word = setting->device;
	int err = inventory_find(&run->inventory, word, known);

	vec_for_each(rename, &run->renames)
		if (!err && (!*known || (*known)->is_elsewhere) && device_word_name(word) &&
		    streq(rename->device, word))
			*known = inventory_named(&run->inventory, rename->value) ?: *known;
	if (*known && (*known)->is_elsewhere && !*setting->cgroup)
		*known = NULL;
	return err;
}

static void add_steps_on(const struct run *run, struct settings *steps, struct setting step,
			 const struct known_device *known)
{
	step.device = known->name;
	if (step.port > known->port_count)
		report(run, &step, fail("%s has no port %u.", known->name, step.port));
	else if (step.port || step.kind != SETTING_AUTO_MODE)
		settings_add(steps, step);
	else
		for (step.port = 1; step.port <= known->port_count; step.port++)
			settings_add(steps, step);
}

static void add_steps_on_all(struct run *run, struct settings *steps, const struct setting *setting)
{
	const struct device_array *devices;
	const char *unseen = device_list_everywhere(&devices) ? NULL : device_next_unseen(NULL);

	vec_for_each(known, &run->inventory)
		add_steps_on(run, steps, *setting, known);
	if (unseen)
		report(run, setting, device_fail_unseen(unseen));
	else if (!run->inventory.count)
		report_missing(run, setting, "RDMA", "device");
}

/* A step is a setting for one device, by its present name, and for one port. */
static void add_steps(struct run *run, struct settings *steps, const struct setting *setting)
{
	struct setting step = *setting;
	struct known_device *known;
	int err = find_device(run, setting, &known);

	if (err) {
		report(run, setting, err);
	} else if (setting->kind == SETTING_SYSTEM) {
		settings_add(steps, step);
	} else if (setting->kind == SETTING_LINK) {
		step.device = known ? known->name : device_word_name(setting->device);
		if (if_nametoindex(setting->value))
			settings_add(steps, step);
		else
			report_missing(run, setting, "network interface", setting->value);
	} else if (*setting->cgroup && !cgroup_has_file(setting->cgroup, "")) {
		report_missing(run, setting, "cgroup", setting->cgroup);
	} else if (*setting->cgroup && streq(setting->device, "all")) {
		add_steps_on_all(run, steps, setting);
	} else if (known) {
		add_steps_on(run, steps, step, known);
	} else {
		report_missing(run, setting, "device", setting->device);
	}
}

static bool has_step_on(const struct settings *steps, const struct known_device *known)
{
	vec_for_each(step, steps)
		if (streq(step->device, known->name))
			return true;
	return false;
}

/* A value that cannot be read counts as the default, so the command runs and says what is wrong. */
static void read_present(const struct run *run, const struct settings *steps,
			 struct settings *present)
{
	enum setting_kind kind = steps->items[0].kind;

	if (kind == SETTING_SYSTEM)
		report(run, steps->items, present_system(present));
	vec_for_each(known, &run->inventory)
		if (has_step_on(steps, known))
			report(run, steps->items,
			       present_on_device(present, kind, &run->inventory, known));
	vec_for_each(step, steps)
		if (kind == SETTING_LIMIT &&
		    (step == steps->items || !streq(step[-1].cgroup, step->cgroup)))
			report(run, step, present_limits(present, &run->inventory, step->cgroup));
	settings_settle(present);
}

static bool makes_device(enum setting_kind kind)
{
	return kind == SETTING_LINK || kind == SETTING_SUBDEVICE;
}

/* Keep the inventory true, or in a dry run as it would be. */
static void note_change(struct run *run, const struct setting *step)
{
	struct known_device *known = inventory_named(&run->inventory, step->device);

	if (step->kind == SETTING_NAME) {
		struct known_device *namesake = inventory_named(&run->inventory, step->value);

		if (namesake && namesake->is_elsewhere)
			known_device_drop_name(namesake);
		free(known->name);
		known->name = xstrdup(step->value);
	} else if (run->is_dry && step->kind == SETTING_LINK) {
		if (known && known->is_elsewhere)
			known_device_drop_name(known);
		vec_push(&run->inventory,
			 (struct known_device){ xstrdup(step->device), .port_count = 1,
						.planned = true });
	} else if (run->is_dry && step->kind == SETTING_SUBDEVICE) {
		struct known_device planned = { xstrdup(step->key), .port_count = known->port_count,
						.planned = true };

		vec_push(&run->inventory, planned);
	}
}

static void run_next_command(struct run *run, const struct setting **next,
			     const struct setting *end)
{
	const struct setting *step = *next;
	CLEANUP(command_line_free)
	struct command_line line = settings_take_command(next, end, SPELL_TO_RUN);
	int err = 0;

	if (run->is_dry || run->request->options->output.detail) {
		AUTO_FREE char *text = command_line_text(&line);

		buffer_printf(&stdout_buffer, "%s\n", text);
	}
	if (!run->is_dry)
		err = run_subcommand((struct words){ line.items, line.count }, NULL, NULL, NULL);
	if (step->kind <= SETTING_SUBDEVICE)
		snapshot_end();
	if (!err)
		note_change(run, step);
	report(run, step, err);
}

/* Devices are found in another order at each boot, so two may hold each other's names. */
static void vacate_names(struct run *run, struct settings *changes)
{
	vec_for_each(holder, changes) {
		bool is_wanted = false;

		vec_for_each(other, changes)
			is_wanted |= streq(other->value, holder->device);
		if (is_wanted) {
			const struct known_device *known =
				inventory_named(&run->inventory, holder->device);
			AUTO_FREE char *spare = xasprintf("renaming%td", holder - changes->items);
			struct setting aside = *holder;
			const struct setting *next = &aside;

			aside.value = spare;
			run_next_command(run, &next, next + 1);
			free((void *)holder->device);
			holder->device = xstrdup(known->name);
		}
	}
}

/* Key by key, so that a host that boots on a lower tier still gets the limits that it can have. */
static int check_tier(const struct run *run, const struct setting *step)
{
	const struct known_device *known = inventory_named(&run->inventory, step->device);
	const struct device *device = known ? known_device_get(known) : NULL;

	if (device && step->kind == SETTING_RATE)
		return pace_require(device);
	for_each_cgroup_key(key)
		if (device && step->kind == SETTING_LIMIT &&
		    streq(step->key, cgroup_key_names[key]))
			return cgroup_key_check(key, device);
	return 0;
}

static int apply_kind(struct run *run, enum setting_kind kind)
{
	CLEANUP(settings_free) struct settings steps = {}, present = {}, changes = {};

	vec_for_each(setting, &run->wanted)
		if (setting->kind == kind)
			add_steps(run, &steps, setting);
	settings_settle(&steps);
	if (run->is_dry && run->all_read && (run->is_whole || !makes_device(kind)))
		config_note_unlisted(kind, &steps, &run->inventory);
	if (!steps.count)
		return 0;
	read_present(run, &steps, &present);
	vec_for_each(step, &steps)
		if (!streq(step->value, settings_value(&present, step)) &&
		    !report(run, step, check_tier(run, step)))
			settings_add(&changes, *step);
	if (!changes.count)
		return 0;

	if (kind == SETTING_NAME)
		vacate_names(run, &changes);
	for (const struct setting *next = changes.items, *end = vec_end(&changes); next < end;)
		run_next_command(run, &next, end);
	if (!run->is_dry && makes_device(kind))
		return inventory_load(&run->inventory);
	return 0;
}

static int is_config_file(const struct dirent *entry)
{
	return fnmatch("*.conf", entry->d_name, FNM_PERIOD) == 0;
}

/* What is wrong with a @path that is no directory shows when it is opened. */
static void list_files(struct run *run, const char *path)
{
	struct dirent **entries;
	int count = streq(path, "-") ? -1 : scandir(path, &entries, is_config_file, alphasort);

	if (count < 0) {
		vec_push(&run->files, xstrdup(path));
		return;
	}
	run->is_whole = true;
	for (int i = 0; i < count; i++) {
		vec_push(&run->files, xasprintf("%s/%s", path, entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
}

static void free_run(struct run *run)
{
	vec_for_each(file, &run->files)
		free(*file);
	vec_free(&run->files);
	settings_free(&run->wanted);
	settings_free(&run->renames);
	inventory_free(&run->inventory);
}

static int run_apply(struct request *request)
{
	CLEANUP(free_run) struct run run = { request, .is_dry = request->args[ARG_DRY_RUN].given };
	int err = config_check_options(request);

	if (err)
		return err;
	list_files(&run, request->args[ARG_FILE].word);
	/* A slip in one file must not cost a booting host the limits in the others. */
	vec_for_each(file, &run.files)
		request_tolerate(request, config_read_file(&run.wanted, *file));
	run.all_read = !request->failed;
	if (!run.wanted.count && !(run.is_dry && run.all_read))
		return 0;
	vec_for_each(setting, &run.wanted) {
		if (setting->kind == SETTING_NAME)
			settings_add(&run.renames, *setting);
		run.is_whole |= setting->kind == SETTING_SYSTEM && streq(setting->key, "netns");
	}
	settings_settle(&run.renames);

	err = inventory_load(&run.inventory);
	/* A host without RDMA has no settings, and none are asked for. */
	if (err && !run.wanted.count)
		return 0;
	for_each_setting_kind(kind)
		err = err ?: apply_kind(&run, kind);
	return err;
}

static const struct param params[] = {
	[ARG_FILE] = { NULL, &arg_config_file,
		       "a file, a directory of *.conf files, or - for standard input",
		       PARAM_REQUIRED },
	[ARG_DRY_RUN] = { "dry-run",
			  .help = "print the commands and run none; on stderr, what is set besides" },
	[ARG_MISSING_OK] = { "missing-ok",
			     .help = "exit with 0 though a device or cgroup is not there yet" },
	{},
};

const struct command config_apply = {
	.help = "make the changes that a file asks for; -d prints them",
	.run = run_apply,
	.params = params,
	.no_empty_json = true,
};
