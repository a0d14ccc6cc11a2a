// SPDX-License-Identifier: GPL-2.0-only
/* rdma config save */
#include <unistd.h>

#include "base/error.h"
#include "base/replace.h"
#include "cmd/config/config.h"
#include "cmd/config/omissions.h"
#include "cmd/config/present.h"
#include "output/stdout.h"

/* Whether a boot could leave it otherwise. @word is what the file calls the device. */
static bool is_worth_saving(const struct setting *setting, const struct known_device *known,
			    const char *word)
{
	if (setting->kind == SETTING_NAME)
		return !device_word_name(word);
	/* Each adapter's driver has a default of its own. */
	if (setting->kind == SETTING_MODERATION && known_device_is_adapter(known))
		return true;
	return !streq(setting->value, setting_default(setting->kind));
}

static int write_settings(struct buffer *out, const struct inventory *inventory)
{
	CLEANUP(settings_free) struct settings present = {}, saved = {};
	int err = 0;

	for_each_setting_kind(kind)
		err = err ?: present_of_kind(&present, kind, inventory);
	if (err)
		return err;

	settings_settle(&present);
	vec_for_each(each, &present) {
		const struct known_device *known = inventory_named(inventory, each->device);
		AUTO_FREE char *word = known ? inventory_stable_word(inventory, known) : NULL;
		struct setting setting = *each;

		if (setting.kind != SETTING_LINK)
			setting.device = word;
		if (!known || (word && is_worth_saving(&setting, known, word)))
			settings_add(&saved, setting);
	}

	buffer_printf(out, "%s %d\n", CONFIG_FORMAT, CONFIG_VERSION);
	for (const struct setting *next = saved.items, *end = vec_end(&saved); next < end;) {
		AUTO_FREE char *command = settings_take_text(&next, end, SPELL_FOR_FILE);

		buffer_printf(out, "%s\n", command);
	}
	return 0;
}

static int save_to_file(const char *name, const struct inventory *inventory,
			struct omissions *omissions)
{
	CLEANUP(buffer_free) struct buffer text = {};
	int err;

	omissions_find_in_file(omissions, inventory, name);
	err = write_settings(&text, inventory);
	err = err ?: replace_file(name, &text);
	return err ? hint(err, "Nothing was saved, and '%s' is as it was.", name) : 0;
}

static int run_save(struct request *request)
{
	CLEANUP(omissions_free) struct omissions omissions = {};
	CLEANUP(inventory_free) struct inventory inventory = {};
	const char *name = request->args[0].word ?: "-";
	int err = config_check_options(request);

	if (err)
		return err;
	err = inventory_load(&inventory);
	if (streq(name, "-")) {
		err = err ?: write_settings(&stdout_buffer, &inventory);
		/* A redirection has emptied its file by now, and an empty file would pass for a
		 * good one. */
		if (err && !isatty(STDOUT_FILENO))
			buffer_add_string(&stdout_buffer, CONFIG_FORMAT " " CONFIG_FAILED "\n");
	} else {
		err = err ?: save_to_file(name, &inventory, &omissions);
	}
	if (err)
		return err;
	omissions_find_on_devices(&omissions, &inventory);
	omissions_print(&omissions);
	return 0;
}

static const struct param params[] = {
	{ NULL, &arg_config_file, .help = "the file to replace; standard output if left out" },
	{},
};

const struct command config_save = {
	.help = "write the present settings as a file for apply",
	.run = run_save,
	.params = params,
	.no_empty_json = true,
};
