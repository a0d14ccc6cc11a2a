// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/config/present.h"

#include "base/error.h"
#include "cli/request.h"
#include "kernel/cgroup_path.h"
#include "kernel/cgroupfs.h"
#include "kernel/pace.h"
#include "record/format.h"

struct reading {
	struct settings *settings;
	const struct inventory *inventory;
	struct setting setting; /* what is being read */
};

static void add_value(const struct reading *reading, const char *value)
{
	struct setting setting = reading->setting;

	setting.value = value;
	settings_add(reading->settings, setting);
}

static void take_text(const struct field *field, const struct value *value, void *reading)
{
	CLEANUP(buffer_free) struct buffer text = {};

	if (field->format == FORMAT_STRING)
		buffer_add_string(&text, value->text);
	else
		format_add_value(&text, field, value, ",");
	add_value(reading, buffer_string(&text));
}

static void take_names(const struct field *field, const struct value *value, void *reading)
{
	CLEANUP(buffer_free) struct buffer text = {};
	AUTO_FREE char *sorted = NULL;

	format_add_value(&text, field, value, ",");
	sorted = setting_sort_names(buffer_string(&text));
	add_value(reading, sorted);
}

/* "qp auto type on optional-counters off" is the setting "type on". */
static void take_mode(UNUSED const struct field *field, const struct value *value, void *reading)
{
	AUTO_FREE char *words = xstrdup(value->text + strlen("qp auto "));
	char *needless = strstr(words, " optional-counters off");

	if (needless)
		*needless = '\0';
	add_value(reading, words);
}

int present_system(struct settings *settings)
{
	static const char *const keys[] = { "netns", "privileged-qkey" };
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(keys) && !err; i++)
		err = run_subcommand(WORDS("system", "show"), keys[i], take_text,
				     &(struct reading){ settings, .setting.key = keys[i] });
	return err;
}

/* With its port, the name cannot be taken for a keyword. */
static int read_link(struct reading *reading, const struct device *device, const char *type)
{
	AUTO_FREE char *link = xasprintf("%s/1", device->name);

	reading->setting.key = type;
	return run_subcommand(WORDS("link", "show", link), "netdev", take_text, reading);
}

static int read_counter_modes(struct reading *reading, const struct device *device)
{
	for (uint32_t port = 1; port <= device->port_count; port++) {
		AUTO_FREE char *link = xasprintf("%s/%u", device->name, port);
		int err;

		reading->setting.port = port;
		if (reading->setting.kind == SETTING_AUTO_MODE)
			err = run_subcommand(WORDS("statistic", "qp", "mode", "link", link), "mode",
					     take_mode, reading);
		else
			err = run_subcommand(WORDS("statistic", "mode", "link", link),
					     "optional-counters", take_names, reading);
		/* These say that the port has no such counters. */
		if (err && err != -EINVAL && err != -EOPNOTSUPP)
			return err;
	}
	return 0;
}

static void read_subdevices(struct reading *reading, const struct device *parent)
{
	vec_for_each(known, reading->inventory) {
		const struct device *child = known->is_subdevice && !known->is_elsewhere ?
						     known_device_get(known) :
						     NULL;

		reading->setting.key = known->name;
		if (child &&
		    streq(attrs_string(child->attrs, RDMA_NLDEV_ATTR_PARENT_NAME), parent->name))
			add_value(reading, "smi");
	}
}

char *spell_limit(enum setting_kind kind, uint64_t number)
{
	struct buffer text = {};

	if (number == CGROUP_UNLIMITED)
		return xstrdup(setting_default(kind));
	format_add_number(&text, kind == SETTING_RATE ? FORMAT_RATE : FORMAT_UINT, NULL, number);
	return buffer_string(&text);
}

/* A file's paths are those of the rdma controller, and a binding's are always cgroup v2's. */
bool present_has_binding(const struct pace_binding *binding)
{
	const struct cgroup_mount *mount;

	return binding->cgroup && !cgroup_mount_find(&mount) && !mount->is_v1;
}

static int take_binding(const struct record *record, void *context)
{
	const struct pace_binding *binding = record->data;
	AUTO_FREE char *rate = spell_limit(SETTING_RATE, binding->entry.params.rate);
	struct reading *reading = context;

	reading->setting.cgroup = binding->cgroup;
	if (present_has_binding(binding))
		add_value(reading, rate);
	return 0;
}

int present_on_device(struct settings *settings, enum setting_kind kind,
		      const struct inventory *inventory, const struct known_device *known)
{
	struct reading reading = { settings, inventory, { kind, .device = known->name } };
	const struct device *device = known_device_get(known);

	if (!device || (known->is_elsewhere && kind != SETTING_RATE))
		return 0;
	switch (kind) {
	case SETTING_LINK:
		return known->link_type ? read_link(&reading, device, known->link_type) : 0;
	case SETTING_NAME:
		add_value(&reading, known->name);
		return 0;
	case SETTING_SUBDEVICE:
		read_subdevices(&reading, device);
		return 0;
	case SETTING_MODERATION:
		add_value(&reading, attrs_number_or(device->attrs, RDMA_NLDEV_ATTR_DEV_DIM, 0) ?
					    "on" :
					    "off");
		return 0;
	case SETTING_OPTIONAL_COUNTERS:
	case SETTING_AUTO_MODE:
		return read_counter_modes(&reading, device);
	case SETTING_RATE:
		if (!pace_is_supported(device))
			return 0;
		return pace_list_bindings(device, PACE_ANY_INDEX, take_binding, &reading);
	default:
		return 0;
	}
}

static int take_account(const struct cgroup_account *account, void *context)
{
	const struct device *device = cgroup_account_device(account);
	struct reading *reading = context;

	reading->setting.cgroup = account->path;
	reading->setting.device = NULL;
	vec_for_each(known, reading->inventory)
		if (device && !known->planned && known->index == device->index)
			reading->setting.device = known->name;
	for_each_cgroup_key(key) {
		AUTO_FREE char *limit = NULL;

		if (!reading->setting.device || account->keys[key].own_max == CGROUP_UNLIMITED)
			continue;
		limit = spell_limit(SETTING_LIMIT, account->keys[key].own_max);
		reading->setting.key = cgroup_key_names[key];
		add_value(reading, limit);
	}
	return 0;
}

int present_limits(struct settings *settings, const struct inventory *inventory, const char *cgroup)
{
	struct reading reading = { settings, inventory, { .kind = SETTING_LIMIT } };

	return cgroup ? cgroupfs_get(cgroup, take_account, &reading) :
			cgroupfs_list(take_account, &reading);
}

int present_of_kind(struct settings *settings, enum setting_kind kind,
		    const struct inventory *inventory)
{
	const struct cgroup_mount *mount;
	int err = 0;

	if (kind == SETTING_SYSTEM)
		return present_system(settings);
	if (kind == SETTING_LIMIT)
		return cgroup_mount_find(&mount) ? 0 : present_limits(settings, inventory, NULL);
	vec_for_each(known, inventory)
		err = err ?: present_on_device(settings, kind, inventory, known);
	return err;
}
