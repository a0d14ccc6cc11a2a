// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/pace_cgroup.h"

#include "base/error.h"
#include "kernel/cgroup_path.h"
#include "kernel/cgroupfs_tree.h"

int cgroup_caps_compare_paths(const char *a, const char *b)
{
	size_t name = 0, same;
	AUTO_FREE char *name_a = NULL, *name_b = NULL;

	for (same = 0; a[same] && a[same] == b[same]; same++)
		if (a[same] == '/')
			name = same + 1;
	name_a = must_allocate(strndup(a + name, strcspn(a + name, "/")));
	name_b = must_allocate(strndup(b + name, strcspn(b + name, "/")));
	/* With equal names, one path ends here and is the other's ancestor. */
	return strverscmp(name_a, name_b) ?: a[same] - b[same];
}

static int compare_caps(const void *first, const void *second)
{
	const struct cgroup_cap *a = first, *b = second;
	int order = cgroup_caps_compare_paths(a->path, b->path);

	if (order)
		return order;
	return COMPARE(a->device->index, b->device->index);
}

static int keep_cap(const struct record *record, void *context)
{
	const struct pace_binding *binding = record->data;
	struct cgroup_caps *caps = context;

	if (binding->cgroup)
		vec_push(caps,
			 (struct cgroup_cap){ xstrdup(binding->cgroup), record->device,
					      binding->entry, .owns_entry = binding->owns_entry });
	return 0;
}

int cgroup_caps_read(struct cgroup_caps *caps)
{
	const struct cgroup_mount *mount;
	const struct device *first;
	int err = cgroup_mount_find(&mount) ?: device_list(&first);

	if (err || mount->is_v1)
		return err;
	for_each_device(device, first) {
		if (pace_is_supported(device))
			err = pace_list_bindings(device, PACE_ANY_INDEX, keep_cap, caps);
		/* A device that has just gone has no caps. */
		if (err && err != -ENODEV)
			return err;
	}
	if (caps->count)
		qsort(caps->items, caps->count, sizeof(*caps->items), compare_caps);
	return 0;
}

void cgroup_caps_free(struct cgroup_caps *caps)
{
	vec_for_each(cap, caps)
		free(cap->path);
	vec_free(caps);
}

struct cgroup_cap *cgroup_cap_of(const struct cgroup_caps *caps, const char *path,
				 const struct device *device)
{
	const struct cgroup_cap key = { .path = (char *)path, .device = device };

	if (!caps->count || !device)
		return NULL;
	return bsearch(&key, caps->items, caps->count, sizeof(key), compare_caps);
}

const struct cgroup_cap *cgroup_cap_in_force(const struct cgroup_caps *caps, const char *path,
					     const struct device *device)
{
	CLEANUP(cgroup_lineage_free) struct cgroup_lineage lineage = {};
	const struct cgroup_cap *lowest = NULL;

	if (caps->count)
		lineage = cgroup_lineage_of(path);
	vec_for_each(ancestor, &lineage) {
		const struct cgroup_cap *cap = cgroup_cap_of(caps, *ancestor, device);

		if (cap && (!lowest || cap->entry.params.rate <= lowest->entry.params.rate))
			lowest = cap;
	}
	return lowest;
}

int cap_change_add(struct cap_change *change, const struct device *device)
{
	const struct cgroup_mount *mount;
	int err = change->rate == CGROUP_NO_CAP ? pace_require(device) :
						  pace_check(device, PACE_CGROUP, change->rate);

	err = err ?: cgroup_mount_find(&mount);
	if (!err && mount->is_v1)
		err = pace_refuse_v1(change->path);
	if (!err)
		vec_push(&change->devices, device);
	return err;
}

static int change_device(const struct cap_change *change, const struct device *device)
{
	if (change->rate != CGROUP_NO_CAP)
		return pace_cap(device, change->target,
				&(struct pace_params){ .rate = change->rate });
	if (cgroup_cap_of(&change->before, change->path, device))
		return pace_unbind(device, change->target);
	return 0;
}

int cap_change_apply(struct cap_change *change)
{
	int err;

	if (!change->devices.count)
		return 0;
	err = pace_cgroup_target(change->path, &change->target);
	err = err ?: cgroup_caps_read(&change->before);
	while (!err && change->done < change->devices.count) {
		err = change_device(change, change->devices.items[change->done]);
		change->done += !err;
	}
	if (err)
		cap_change_undo(change);
	return err;
}

static int restore_device(const struct cap_change *change, const struct device *device)
{
	const struct cgroup_cap *old = cgroup_cap_of(&change->before, change->path, device);

	if (!old)
		return change->rate == CGROUP_NO_CAP ? 0 : pace_unbind(device, change->target);
	if (old->owns_entry)
		return pace_cap(device, change->target, &old->entry.params);
	return pace_bind(device, change->target, old->entry.index);
}

void cap_change_undo(struct cap_change *change)
{
	while (change->done) {
		const struct device *device = change->devices.items[--change->done];
		char *message = error_save();
		int err = restore_device(change, device);

		error_restore(message);
		if (err)
			error_add("Could not put back the rate of %s on %s: %s", change->path,
				  device->name, strerror(-err));
	}
}

void cap_change_free(struct cap_change *change)
{
	vec_free(&change->devices);
	cgroup_caps_free(&change->before);
}
