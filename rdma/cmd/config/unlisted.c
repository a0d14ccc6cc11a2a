// SPDX-License-Identifier: GPL-2.0-only
/* For a dry run: the settings that the host has and the files lack. apply leaves those alone. */
#include "base/error.h"
#include "cmd/config/config.h"
#include "cmd/config/present.h"
#include "output/stdout.h"

/* An adapter's name and moderation come from udev and its driver, so any value may be the default.
 */
static bool was_set_by_hand(const struct setting *setting, const struct inventory *inventory)
{
	const struct known_device *known = inventory_named(inventory, setting->device);

	if (setting->kind == SETTING_NAME ||
	    (setting->kind == SETTING_MODERATION && known && known_device_is_adapter(known)))
		return false;
	if (setting->kind == SETTING_SYSTEM && streq(setting->value, "shared"))
		return false;
	return !streq(setting->value, setting_default(setting->kind));
}

void config_note_unlisted(enum setting_kind kind, const struct settings *listed,
			  const struct inventory *inventory)
{
	CLEANUP(settings_free) struct settings present = {}, unlisted = {};

	if (present_of_kind(&present, kind, inventory))
		print_notice("There may be more that is not in the files: %.*s",
			     (int)strcspn(error_text(), "\n"), error_text());
	settings_settle(&present);
	vec_for_each(setting, &present)
		if (!settings_find(listed, setting) && was_set_by_hand(setting, inventory))
			settings_add(&unlisted, *setting);
	for (const struct setting *next = unlisted.items, *end = vec_end(&unlisted); next < end;) {
		AUTO_FREE char *command = settings_take_text(&next, end, SPELL_TO_RUN);

		print_notice("Not in the files: %s", command);
	}
}
