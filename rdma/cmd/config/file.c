// SPDX-License-Identifier: GPL-2.0-only
/* From a configuration file to settings. The command line's own parser reads each command. */
#include "base/error.h"
#include "base/number.h"
#include "cli/script.h"
#include "cmd/config/config.h"
#include "cmd/config/inventory.h"
#include "cmd/config/present.h"
#include "cmd/stat/stat.h"
#include "kernel/cgroupfs.h"

/* The whole file is held until it has been checked. */
#define SETTINGS_MAX 1000000

struct line {
	struct settings *settings;
	struct request request;
	struct setting setting; /* what its settings have in common */
	char *device;
};

static const struct arg *arg_named(const struct line *line, const char *word)
{
	const struct param *params = line->request.command->params;
	static const struct arg absent;

	for_each_param(param, params)
		if (param->word && streq(param->word, word))
			return &line->request.args[param - params];
	return &absent;
}

static int take_device(struct line *line, const struct arg *arg)
{
	line->device = xstrdup(arg->word);
	*strchrnul(line->device, '/') = '\0';
	line->setting.device = line->device;
	line->setting.port = arg->link.port;
	return device_word_check(line->device);
}

static int add(const struct line *line, enum setting_kind kind, const char *key, const char *value)
{
	struct setting setting = line->setting;

	setting.kind = kind;
	setting.key = key;
	setting.value = value;
	settings_add(line->settings, setting);
	return 0;
}

static int read_system(struct line *line)
{
	const struct arg *netns = arg_named(line, "netns");
	const struct arg *arg = netns->given ? netns : arg_named(line, "privileged-qkey");

	return add(line, SETTING_SYSTEM, arg->param->word, arg->word);
}

static int read_link(struct line *line)
{
	line->setting.device = line->device = device_word_for_name(line->request.args[0].word);
	return add(line, SETTING_LINK, arg_named(line, "type")->word,
		   arg_named(line, "netdev")->word);
}

static int read_subdevice(struct line *line)
{
	int err = take_device(line, arg_named(line, "parent"));

	return err ?: add(line, SETTING_SUBDEVICE, line->request.args[0].word, "smi");
}

static int read_device(struct line *line)
{
	const struct arg *name = arg_named(line, "name");
	int err = take_device(line, &line->request.args[0]);

	if (err)
		return err;
	if (arg_named(line, "netns")->given)
		return fail(
			"A move to another namespace cannot be applied twice; run it where the namespace is made.");
	if (name->given)
		return add(line, SETTING_NAME, NULL, name->word);
	return add(line, SETTING_MODERATION, NULL,
		   arg_named(line, "adaptive-moderation")->number ? "on" : "off");
}

static int read_optional_counters(struct line *line)
{
	AUTO_FREE char *names =
		setting_sort_names(arg_named(line, "optional-counters")->word ?: "");
	int err = take_device(line, arg_named(line, "link"));

	return err ?: add(line, SETTING_OPTIONAL_COUNTERS, NULL, names);
}

static int read_auto_mode(struct line *line)
{
	const struct arg *mask = arg_named(line, "auto");
	bool optional = mask->number && arg_named(line, "optional-counters")->number;
	AUTO_FREE char *words = xasprintf("%s on%s", auto_mode_criteria[mask->number],
					  optional ? " optional-counters on" : "");
	int err = take_device(line, arg_named(line, "link"));

	if (!mask->given)
		return fail("Please provide auto (without it, this only shows the mode).");
	return err ?: add(line, SETTING_AUTO_MODE, NULL, mask->number ? words : "off");
}

static void add_limit(const struct line *line, enum setting_kind kind, const char *key)
{
	const struct arg *arg = arg_named(line, key);
	AUTO_FREE char *value = NULL;

	if (!arg->given)
		return;
	value = spell_limit(kind, streq(arg->word, "max") ? CGROUP_UNLIMITED : arg->number);
	add(line, kind, kind == SETTING_LIMIT ? key : NULL, value);
}

static int read_cgroup(struct line *line)
{
	size_t before = line->settings->count;
	int err = take_device(line, arg_named(line, "dev"));

	if (err)
		return err;
	line->setting.cgroup = line->request.args[0].text;
	for_each_cgroup_key(key)
		add_limit(line, SETTING_LIMIT, cgroup_key_names[key]);
	add_limit(line, SETTING_RATE, "rate");
	if (line->settings->count == before)
		return fail("Please provide a limit after the device, such as 'hca_object 1000'.");
	return 0;
}

static const struct reader {
	const char *command;
	int (*read)(struct line *line);
} readers[] = {
	{ "system set", read_system },
	{ "link add", read_link },
	{ "dev set", read_device },
	{ "dev add", read_subdevice },
	{ "statistic set", read_optional_counters },
	{ "statistic unset", read_optional_counters },
	{ "statistic qp set", read_auto_mode },
	{ "cgroup set", read_cgroup },
};

static int read_request(struct line *line, int parse_error)
{
	const char *path = buffer_string(&line->request.path);
	CLEANUP(buffer_free) struct buffer choices = {};

	if (parse_error && !line->request.command->run)
		return parse_error;
	for (const struct reader *each = readers; each < readers + ARRAY_SIZE(readers); each++) {
		AUTO_FREE char *full = xasprintf("rdma %s", each->command);

		if (streq(path, full) && line->request.wants_help)
			return fail("'%s' needs more words; see '%s help'.", each->command, full);
		if (streq(path, full))
			return parse_error ?: each->read(line);
		buffer_printf(&choices, "%s%s", choices.length ? ", " : "", each->command);
	}
	return hint(fail("'%s' is not a setting.", path), "A file may hold: %s.",
		    buffer_string(&choices));
}

static int read_version(struct words words)
{
	uint64_t version;

	if (words.count == 2 && streq(words.next[1], CONFIG_FAILED))
		return fail(
			"The save that wrote this file failed, so it has no settings; run 'rdma config save FILE'.");
	if (words.count != 2 || !number_parse(words.next[1], &version) || !version)
		return fail("The format line must be '%s %d'.", CONFIG_FORMAT, CONFIG_VERSION);
	if (version > CONFIG_VERSION)
		return fail("The file has format %s, and this rdma reads up to %d; upgrade it.",
			    words.next[1], CONFIG_VERSION);
	return 0;
}

static int read_line(struct settings *settings, const struct script *script, struct words words)
{
	static const struct options plain;
	struct line line = { settings,
			     .setting = { .file = script->name, .line = script->line_number } };
	int err;

	if (streq(words_peek(&words), CONFIG_FORMAT))
		return read_version(words);
	err = read_request(&line, request_parse(&line.request, &plain, words));
	request_free(&line.request);
	free(line.device);
	return err;
}

/* After one run, such a line would mean another device, and rename that too. */
static int check_renames(const struct settings *settings, struct script *script)
{
	CLEANUP(settings_free) struct settings given = {};

	vec_for_each(rename, settings)
		if (rename->kind == SETTING_NAME &&
		    !streq(device_word_name(rename->device) ?: "", rename->value))
			settings_add(&given,
				     (struct setting){ SETTING_NAME, .device = rename->value,
						       .value = rename->value });
	settings_settle(&given);
	vec_for_each(rename, settings) {
		struct setting source = *rename;

		source.device = device_word_name(rename->device);
		if (rename->kind != SETTING_NAME || !source.device ||
		    !*settings_value(&given, &source))
			continue;
		script->line_number = rename->line;
		return fail("Another line gives a device the name %s; use guid: or pci: to say which one is meant here.",
			    source.device);
	}
	return 0;
}

int config_read_file(struct settings *settings, const char *name)
{
	CLEANUP(settings_free) struct settings found = {};
	CLEANUP(script_close) struct script script;
	int err = script_open(&script, name);

	if (err)
		return err;
	script.has_escapes = true;
	device_pretend(true);
	while (!err && !script.ended) {
		struct words words;

		err = script_next(&script, &words);
		if (!err && words.count)
			err = read_line(&found, &script, words);
		if (!err && found.count > SETTINGS_MAX)
			err = fail("A file may hold %d settings; split it.", SETTINGS_MAX);
	}
	device_pretend(false);
	err = err ?: check_renames(&found, &script);
	if (err) {
		error_locate(name, script.line_number);
		return err;
	}
	vec_for_each(setting, &found)
		settings_add(settings, *setting);
	return 0;
}
