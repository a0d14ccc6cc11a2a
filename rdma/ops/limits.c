// SPDX-License-Identifier: GPL-2.0-only
#include "ops/limits.h"

#include "base/error.h"
#include "base/signals.h"
#include "kernel/cgroup_path.h"
#include "kernel/device_netns.h"
#include "kernel/remedy.h"
#include "ops/limit_steps.h"

int limit_check(struct host *host, const struct device *device, enum kind key)
{
	if (key == KIND_HCA_HANDLE || key == KIND_HCA_OBJECT ||
	    kernel_has(host, device, FEATURE_CGROUP_KINDS))
		return 0;
	error_set("This kernel cannot limit %s.", kinds[key].key);
	error_add(
		"Any kernel can limit hca_handle (contexts) and hca_object (all objects together).");
	return remedy_hint(-EOPNOTSUPP, host, device, FEATURE_CGROUP_KINDS);
}

static bool sets_rate(const struct limit_change *change)
{
	return change->rate.present && change->rate.number != CGROUP_UNLIMITED;
}

static int check_limits(const struct limit_change *change)
{
	const struct device *any = change->device;
	const struct device_array *own;
	const struct all_devices *all;
	int err = 0;

	if (!any && (limit_change_needs_controller(change) || sets_rate(change))) {
		err = device_list(change->host, &own);
		any = own->count ? own->items[0] : NULL;
		if (!err && !any && !device_list_everywhere(change->host, &all) &&
		    !all->seen.count && !all->unseen.count)
			return fail(
				"There is no RDMA device to limit; 'rdma link add' makes a soft one.");
	}
	for_each_limit(key, change)
		err = err ?: limit_check(change->host, any, key);
	return err;
}

/* Refuses what the device cannot enforce. The cgroup need not exist yet. */
static int add_paced(struct limit_change *change, const struct device *device)
{
	int err = sets_rate(change) ? pace_check(device, PACE_CGROUP, change->rate.number) :
				      feature_require(device, FEATURE_PACING);

	if (!err && !cgroup_is_v2(change->host))
		err = pace_refuse_v1(change->path);
	if (!err)
		vec_push(&change->paced, device);
	return err;
}

/* Only lifting all rate caps passes over the drivers that have none. */
static int choose_paced(struct limit_change *change)
{
	const struct all_devices *all;
	int err;

	if (change->device)
		return add_paced(change, change->device);
	err = device_list_everywhere(change->host, &all);
	for_each_device(device, &all->seen) {
		bool others_may_pace =
			device_has(device, FEATURE_FAMILY) && !device_has(device, FEATURE_PACING);

		if (err || (!sets_rate(change) && others_may_pace))
			continue;
		err = add_paced(change, device);
		if (err && others_may_pace)
			error_add(
				"Name each device that can pace; 'rdma pace show limits' lists them.");
	}
	if (!err && sets_rate(change) && all->unseen.count)
		return device_fail_unseen(all->unseen.items[0]);
	return err;
}

/* A kernel that cannot pace has no rate cap to lift. */
static int choose_to_lift_all(struct limit_change *change)
{
	CLEANUP(cgroup_caps_free) struct cgroup_caps present = {};
	int err = cgroup_caps_read(change->host, &present, change->path);

	change->rate = number_value(CGROUP_UNLIMITED);
	for_each_limited_kind(key)
		change->limits[key] = change->rate;
	vec_for_each(cap, &present)
		if (streq(cap->path, change->path) &&
		    (!change->device || cap->device == change->device))
			vec_push(&change->paced, cap->device);
	return err;
}

static int set_rate(const struct limit_change *change, const struct device *device)
{
	if (sets_rate(change))
		return pace_cap(device, change->target,
				&(struct pace_params){ .rate = change->rate.number });
	return cgroup_cap_of(&change->caps_before, change->path, device) ?
		       pace_unbind(device, change->target) :
		       0;
}

/* Rates come last, since the cgroup may have to be created first. */
static int apply(struct limit_change *change)
{
	int err = cgroup_limits_apply(change);

	if (change->paced.count) {
		err = err ?: pace_cgroup_target(change->host, change->path, &change->target);
		err = err ?: cgroup_caps_read(change->host, &change->caps_before, change->path);
	}
	while (!err && change->paced_so_far < change->paced.count) {
		err = set_rate(change, change->paced.items[change->paced_so_far]);
		change->paced_so_far += !err;
	}
	if (err)
		limit_change_undo(change);
	return err;
}

int limit_change_apply(struct limit_change *change, struct string_list *notes)
{
	int err = change->lifts_all ? choose_to_lift_all(change) : check_limits(change);

	if (!err && change->rate.present && !change->lifts_all)
		err = choose_paced(change);
	err = err ?: uninterrupted(apply(change));
	if (err)
		return err;
	limit_note_holdings(change, notes);
	if (sets_rate(change))
		for_each_device(device, &change->paced)
			limit_note_uncovered(device, change->path, change->rate.number, notes);
	return 0;
}

static int restore_rate(const struct limit_change *change, const struct device *device)
{
	const struct cgroup_cap *old = cgroup_cap_of(&change->caps_before, change->path, device),
				*now;
	CLEANUP(cgroup_caps_free) struct cgroup_caps caps = {};
	int err = cgroup_caps_read(change->host, &caps, change->path);

	now = cgroup_cap_of(&caps, change->path, device);
	/* What somebody else has set since is theirs. */
	if (err || (now ? now->entry.params.rate : CGROUP_UNLIMITED) != change->rate.number)
		return err;
	if (!old)
		return now ? pace_unbind(device, change->target) : 0;
	if (old->owns_entry)
		return pace_cap(device, change->target, &old->entry.params);
	return pace_bind(device, change->target, old->entry.index);
}

void limit_change_undo(struct limit_change *change)
{
	while (change->paced_so_far) {
		const struct device *device = change->paced.items[--change->paced_so_far];
		int err = quietly(restore_rate(change, device));

		if (err)
			error_add("Could not put back the rate of %s on %s: %s", change->path,
				  device->name, strerror(-err));
	}
	cgroup_limits_undo(change);
}

void limit_change_free(struct limit_change *change)
{
	string_list_free(&change->created);
	free(change->origin);
	vec_free(&change->written);
	vec_free(&change->paced);
	cgroup_caps_free(&change->caps_before);
}
