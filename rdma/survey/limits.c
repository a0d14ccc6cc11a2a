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
	if (!pace_is_supported(visit->device))
		return 0;
	return pace_list_bindings(visit->device, PACE_ANY_INDEX, add_cap, visit);
}

static void index_caps(struct reading *reading)
{
	vec_sort(&reading->caps, widest_first);
	vec_for_each(cap, &reading->caps) {
		const struct pace_target *target = &cap->binding.target;

		cgroup_caps_add(&reading->cgroup_caps, cap->device, &cap->binding);
		if (target->kind == PACE_PROCESS && !cap->binding.exited)
			idmap_put(&reading->process_caps, device_key(cap->device, target->id), cap);
	}
	cgroup_caps_sort(&reading->cgroup_caps);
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

/* Once every device has been visited. */
int finish_limits(struct reading *reading)
{
	const struct cgroup_mount *mount;
	int err;

	index_caps(reading);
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
	const struct cgroup_account *account;

	do
		account = vec_search(&limits->accounts, &key, compare_accounts);
	while (!account && path_go_up(above));
	return account;
}

struct value survey_rate_cap(const struct survey *survey, const struct device *device,
			     const struct owner *owner)
{
	const struct reading *limits = survey->parts[PART_LIMITS];
	const struct cgroup_cap *above = NULL;
	const struct cap *own = NULL;
	uint64_t rate;

	if (owner->pid.present)
		own = idmap_get(&limits->process_caps, device_key(device, owner->pid.number));
	if (owner->cgroup)
		above = cgroup_cap_in_force(&limits->cgroup_caps, owner->cgroup, device);

	rate = MIN(own ? own->binding.entry.params.rate : UINT64_MAX,
		   above ? above->entry.params.rate : UINT64_MAX);
	return own || above ? number_value(rate) : (struct value){};
}
