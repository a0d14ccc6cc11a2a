// SPDX-License-Identifier: GPL-2.0-only
#include "survey/selection.h"

#include <fnmatch.h>

#include "base/error.h"

static bool is_excluded(const struct scope *scope, const char *name)
{
	AUTO_FREE char *patterns = scope->excluded ? xstrdup(scope->excluded) : NULL;

	for (char *rest = patterns; rest;)
		if (fnmatch(strsep(&rest, ","), name, 0) == 0)
			return true;
	return patterns && streq(scope->excluded, name);
}

static void add_once(struct device_array *selected, const struct device *device)
{
	vec_for_each(known, selected)
		if (*known == device)
			return;
	vec_push(selected, device);
}

/* Our own device of that name or, if there is none, those of other namespaces. */
static int add_named(const char *name, struct device_array *selected)
{
	const struct device_array *devices;
	const struct device *own;
	bool found = false;
	int err = device_find(name, &own);

	if (!err)
		add_once(selected, own);
	if (err != -ENODEV || device_list_everywhere(&devices))
		return err;
	vec_for_each(device, devices) {
		if (streq((*device)->name, name)) {
			add_once(selected, *device);
			found = true;
		}
	}
	return found ? 0 : device_find_everywhere(name, &own);
}

static int compare_devices(const void *a, const void *b)
{
	const struct device *left = *(const struct device *const *)a;
	const struct device *right = *(const struct device *const *)b;

	return COMPARE(!!left->netns, !!right->netns) ?: COMPARE(left->index, right->index);
}

static int add_list(const struct scope *scope, struct device_array *selected)
{
	AUTO_FREE char *names = xstrdup(scope->devices);
	const struct device *whole;
	char *message = NULL;
	int failure = 0;

	/* A name may have a comma of its own. */
	if (strchr(names, ',') && !device_find(names, &whole))
		return add_named(names, selected);
	for (char *rest = names; rest;) {
		const char *name = strsep(&rest, ",");
		int err = is_excluded(scope, name) ? 0 : add_named(name, selected);

		if (err && !failure) {
			failure = err;
			message = error_save();
		}
	}
	vec_sort(selected, compare_devices);
	if (failure)
		error_restore(message);
	return failure;
}

int select_devices(const struct scope *scope, struct device_array *selected)
{
	const struct device_array *devices;
	int err;

	if (scope->devices)
		return add_list(scope, selected);
	err = device_list_everywhere(&devices);
	vec_for_each(device, devices)
		if (!is_excluded(scope, (*device)->name))
			vec_push(selected, *device);
	for_each_unseen_device(name) if (!err && !is_excluded(scope, name)) err =
		device_fail_unseen(name);
	return err;
}
