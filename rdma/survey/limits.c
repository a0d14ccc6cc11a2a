// SPDX-License-Identifier: GPL-2.0-only
/* What cgroups may hold, and how fast they may send. */
#include "kernel/cgroup_path.h"
#include "survey/parts.h"

static int add_cap(const struct record *record, void *context)
{
	const struct visit *visit = context;
	struct cap cap = { visit->kept, *(const struct pace_binding *)record->data };

	cap.binding.cgroup = reading_keep(visit->reading, cap.binding.cgroup);
	vec_push(&visit->reading->caps, cap);
	return 0;
}

static int widest_first(const void *a, const void *b)
{
	const struct pace_target *left = &((const struct cap *)a)->binding.target;
	const struct pace_target *right = &((const struct cap *)b)->binding.target;

	return COMPARE(right->kind, left->kind) ?: COMPARE(left->id, right->id);
}

int read_caps(struct visit *visit)
{
	int err;

	if (!pace_is_supported(visit->device))
		return 0;
	err = pace_list_bindings(visit->device, PACE_ANY_INDEX, add_cap, visit);
	vec_sort(&visit->reading->caps, widest_first);
	return err;
}

static int add_account(const struct cgroup_account *account, void *context)
{
	struct reading *reading = context;
	struct cgroup_account copy = *account;

	copy.device = NULL;
	vec_for_each(device, &reading->devices)
		if (account->device && (*device)->index == account->device->index)
			copy.device = *device;
	if (!copy.device)
		return 0;
	copy.path = reading_keep(reading, account->path);
	for_each_cgroup_key(key)
		copy.keys[key].max_from = reading_keep(reading, account->keys[key].max_from);
	vec_push(&reading->accounts, copy);
	return 0;
}

static int compare_accounts(const void *a, const void *b)
{
	const struct cgroup_account *left = a, *right = b;
	int order = COMPARE(left->device->index, right->device->index);

	return order ?: strcmp(left->path, right->path);
}

int read_accounts(struct reading *reading)
{
	const struct cgroup_mount *mount;
	int err;

	if (!reading->devices.count || cgroup_mount_find(&mount))
		return 0;
	err = cgroupfs_list(add_account, reading);
	vec_sort(&reading->accounts, compare_accounts);
	return err;
}

const struct cgroup_account *survey_account(const struct survey *survey,
					    const struct device *device, const char *path)
{
	const struct reading *limits = survey->parts[PART_LIMITS];
	AUTO_FREE char *above = xstrdup(path);
	const struct cgroup_account key = { .path = above, .device = device };

	while (limits->accounts.count) {
		const struct cgroup_account *account =
			bsearch(&key, limits->accounts.items, limits->accounts.count, sizeof(key),
				compare_accounts);
		char *slash = strrchr(above, '/');

		if (account || !slash || !slash[1])
			return account;
		slash[slash == above] = '\0';
	}
	return NULL;
}
