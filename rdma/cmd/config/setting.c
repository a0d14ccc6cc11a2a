// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/config/setting.h"

#include "cli/script.h"
#include "cmd/config/inventory.h"
#include "kernel/cgroup_path.h"

void settings_add(struct settings *settings, struct setting setting)
{
	setting.cgroup = xstrdup(setting.cgroup ?: "");
	setting.device = xstrdup(setting.device ?: "");
	setting.key = xstrdup(setting.key ?: "");
	setting.value = xstrdup(setting.value ?: "");
	setting.order = settings->count;
	vec_push(settings, setting);
}

static void free_setting(const struct setting *setting)
{
	free((void *)setting->cgroup);
	free((void *)setting->device);
	free((void *)setting->key);
	free((void *)setting->value);
}

void settings_free(struct settings *settings)
{
	vec_for_each(setting, settings)
		free_setting(setting);
	vec_free(settings);
}

static int compare_places(const struct setting *a, const struct setting *b)
{
	int order = (int)a->kind - (int)b->kind;

	order = order ?: strcmp(a->cgroup, b->cgroup);
	order = order ?: strverscmp(a->device, b->device);
	return order ?: (int)a->port - (int)b->port;
}

static int compare_subjects(const void *left, const void *right)
{
	const struct setting *a = left, *b = right;

	return compare_places(a, b) ?: strcmp(a->key, b->key);
}

static int compare_settings(const void *left, const void *right)
{
	const struct setting *a = left, *b = right;

	return compare_subjects(a, b) ?: COMPARE(a->order, b->order);
}

void settings_settle(struct settings *settings)
{
	size_t kept = 0;

	vec_sort(settings, compare_settings);
	for (size_t i = 0; i < settings->count; i++) {
		const struct setting *setting = &settings->items[i];

		if (i + 1 < settings->count && compare_subjects(setting, setting + 1) == 0)
			free_setting(setting);
		else
			settings->items[kept++] = *setting;
	}
	settings->count = kept;
}

const char *setting_default(enum setting_kind kind)
{
	switch (kind) {
	case SETTING_SYSTEM:
	case SETTING_MODERATION:
	case SETTING_AUTO_MODE:
		return "off";
	case SETTING_LIMIT:
	case SETTING_RATE:
		return "max";
	default:
		return "";
	}
}

const struct setting *settings_find(const struct settings *settings, const struct setting *setting)
{
	return vec_search(settings, setting, compare_subjects);
}

const char *settings_value(const struct settings *settings, const struct setting *setting)
{
	const struct setting *found = settings_find(settings, setting);

	return found ? found->value : setting_default(setting->kind);
}

static void add_word(struct command_line *line, const char *word)
{
	vec_push(line, xstrdup(word));
}

static void add_pieces(struct command_line *line, const char *text, const char *separator)
{
	AUTO_FREE char *copy = xstrdup(text);

	for (char *rest = copy; rest;)
		add_word(line, strsep(&rest, separator));
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

char *setting_sort_names(const char *list)
{
	CLEANUP(command_line_free) struct command_line names = {};
	struct buffer sorted = {};

	add_pieces(&names, list, ",");
	vec_sort(&names, compare_words);
	vec_for_each(name, &names)
		if (name == names.items || !streq(name[-1], *name))
			buffer_printf(&sorted, "%s%s", name == names.items ? "" : ",", *name);
	return buffer_string(&sorted);
}

/* A word in capitals stands for that part of the setting. */
static const char *const templates[] = {
	[SETTING_SYSTEM] = "system set KEY VALUE",
	[SETTING_LINK] = "link add DEVICE type KEY netdev VALUE",
	[SETTING_NAME] = "dev set DEVICE name VALUE",
	[SETTING_SUBDEVICE] = "dev add KEY type VALUE parent DEVICE",
	[SETTING_MODERATION] = "dev set DEVICE adaptive-moderation VALUE",
	[SETTING_OPTIONAL_COUNTERS] = "statistic set link PORT optional-counters VALUE",
	[SETTING_AUTO_MODE] = "statistic qp set link PORT auto WORDS",
	[SETTING_LIMIT] = "cgroup set CGROUP dev DEVICE KEY VALUE",
	[SETTING_RATE] = "cgroup set CGROUP dev DEVICE rate VALUE",
};

/* The parser takes the mount point off a path that starts with it, so such a path needs it twice.
 */
static char *spell_cgroup(const char *path)
{
	const struct cgroup_mount *mount;
	bool looks_full = !cgroup_mount_find(&mount) && path_is_under(path, mount->point);

	return xasprintf("%s%s", looks_full ? mount->point : "", path);
}

/* The parser drops the first "--", so an argument that is just that needs another before it. */
static void protect_dashes(struct command_line *line)
{
	for (size_t i = 0; i < line->count; i++) {
		if (streq(line->items[i], "--")) {
			vec_push(line, NULL);
			memmove(&line->items[i + 1], &line->items[i],
				(line->count - i - 1) * sizeof(*line->items));
			line->items[i] = xstrdup("--");
			return;
		}
	}
}

static void add_part(struct command_line *line, const char *part, const struct setting *setting,
		     enum spelling spelling)
{
	if (streq(part, "CGROUP"))
		vec_push(line, spell_cgroup(setting->cgroup));
	else if (streq(part, "DEVICE") && *setting->cgroup && spelling == SPELL_TO_RUN)
		vec_push(line, device_word_for_name(setting->device));
	else if (streq(part, "DEVICE"))
		add_word(line, setting->device);
	else if (streq(part, "PORT"))
		vec_push(line, xasprintf("%s/%u", setting->device, setting->port));
	else if (streq(part, "KEY"))
		add_word(line, setting->key);
	else if (streq(part, "VALUE"))
		add_word(line, setting->value);
	else if (streq(part, "WORDS"))
		add_pieces(line, setting->value, " ");
	else
		add_word(line, part);
}

struct command_line settings_take_command(const struct setting **next, const struct setting *end,
					  enum spelling spelling)
{
	const struct setting *setting = (*next)++;
	bool unsets = setting->kind == SETTING_OPTIONAL_COUNTERS && !*setting->value;
	CLEANUP(command_line_free) struct command_line parts = {};
	struct command_line line = {};

	add_pieces(&parts,
		   unsets ? "statistic unset link PORT optional-counters" :
			    templates[setting->kind],
		   " ");
	vec_for_each(part, &parts)
		add_part(&line, *part, setting, spelling);
	for (; setting->kind == SETTING_LIMIT && *next < end && !compare_places(setting, *next);
	     (*next)++) {
		add_word(&line, (*next)->key);
		add_word(&line, (*next)->value);
	}
	protect_dashes(&line);
	return line;
}

char *settings_take_text(const struct setting **next, const struct setting *end,
			 enum spelling spelling)
{
	CLEANUP(command_line_free)
	struct command_line line = settings_take_command(next, end, spelling);

	return command_line_text(&line);
}

char *command_line_text(const struct command_line *line)
{
	struct buffer text = {};

	vec_for_each(word, line) {
		if (word > line->items)
			buffer_add_char(&text, ' ');
		script_add_word(&text, *word);
	}
	return buffer_string(&text);
}

void command_line_free(struct command_line *line)
{
	vec_for_each(word, line)
		free(*word);
	vec_free(line);
}
