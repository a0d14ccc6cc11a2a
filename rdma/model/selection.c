// SPDX-License-Identifier: GPL-2.0-only
#include "model/survey.h"

#include <fnmatch.h>

#include "base/error.h"
#include "kernel/device_netns.h"

static bool is_excluded(const struct scope *scope, const char *name)
{
	for_each_piece(pattern, scope->excluded ?: "", ",")
		if (!fnmatch(pattern, name, 0))
			return true;
	return streq(scope->excluded ?: "", name);
}

/* Our own device of that name or, if there is none, those of other namespaces. */
static int add_named(struct host *host, const char *name, struct device_array *selected)
{
	const struct all_devices *all;
	const struct device *own;
	int err;

	if (device_named(selected, name))
		return 0;
	err = device_find(host, name, &own);
	if (!err)
		vec_push(selected, own);
	if (err != -ENODEV || device_list_everywhere(host, &all))
		return err;
	for_each_device(device, &all->seen)
		if (streq(device->name, name))
			vec_push(selected, device);
	return device_named(selected, name) ? 0 : device_find_everywhere(host, name, &own);
}

static int add_list(struct host *host, const struct scope *scope, struct device_array *selected)
{
	CLEANUP(string_list_free) struct string_list names = string_list_split(scope->devices, ",");
	int err = 0;

	/* A name may have a comma of its own. */
	if (names.count > 1 && device_exists(host, scope->devices))
		return add_named(host, scope->devices, selected);
	vec_for_each(name, &names)
		if (!is_excluded(scope, *name))
			err = first_error(err, add_named(host, *name, selected));
	vec_sort(selected, device_compare);
	return err;
}

int select_devices(struct host *host, const struct scope *scope, struct device_array *selected)
{
	const struct all_devices *all;
	int err;

	if (scope->device) {
		vec_push(selected, scope->device);
		return 0;
	}
	if (scope->devices)
		return add_list(host, scope, selected);
	err = device_list_everywhere(host, &all);
	for_each_device(device, &all->seen)
		if (!is_excluded(scope, device->name))
			vec_push(selected, device);
	vec_for_each(name, &all->unseen)
		if (!err && !is_excluded(scope, *name))
			err = device_fail_unseen(*name);
	return err;
}
