// SPDX-License-Identifier: GPL-2.0-only
/* rdma config save */
#include "cmd/config/config.h"
#include "cmd/config/present.h"
#include "kernel/cgroup_path.h"
#include "output/stdout.h"

static int read_everything(struct settings *settings, const struct inventory *inventory)
{
	const struct cgroup_mount *mount;
	int err = present_system(settings);

	vec_for_each(known, inventory)
		for_each_setting_kind(kind)
			err = err ?: present_on_device(settings, kind, inventory, known);
	if (!err && !cgroup_mount_find(&mount))
		err = present_limits(settings, inventory, NULL);
	return err;
}

/* Whether a boot could leave it otherwise. @word is what the file calls the device. */
static bool is_worth_saving(const struct setting *setting, const struct known_device *known,
			    const char *word)
{
	if (setting->kind == SETTING_NAME)
		return !device_word_name(word);
	/* Each adapter's driver has a default of its own. */
	if (setting->kind == SETTING_MODERATION && !known->link_type && !known->is_subdevice)
		return true;
	return !streq(setting->value, setting_default(setting->kind));
}

static int run_save(struct request *request)
{
	CLEANUP(settings_free) struct settings present = {}, saved = {};
	CLEANUP(inventory_free) struct inventory inventory = {};
	int err = config_check_options(request);

	err = err ?: inventory_load(&inventory);
	err = err ?: read_everything(&present, &inventory);
	if (err)
		return err;

	settings_settle(&present);
	vec_for_each(each, &present) {
		const struct known_device *known = inventory_named(&inventory, each->device);
		AUTO_FREE char *word = known ? inventory_stable_word(&inventory, known) : NULL;
		struct setting setting = *each;

		if (setting.kind != SETTING_LINK)
			setting.device = word;
		if (!known || is_worth_saving(&setting, known, word))
			settings_add(&saved, setting);
	}

	buffer_printf(&stdout_buffer, "%s %d\n", CONFIG_FORMAT, CONFIG_VERSION);
	for (const struct setting *next = saved.items, *end = vec_end(&saved); next < end;) {
		CLEANUP(command_line_free)
		struct command_line line = settings_take_command(&next, end);

		command_line_print(&line);
	}
	return 0;
}

const struct command config_save = {
	.help = "print the present settings as a file for apply",
	.run = run_save,
	.remedy = "It takes no file; write 'rdma config save >FILE'.",
	.no_empty_json = true,
};
