// SPDX-License-Identifier: GPL-2.0-only
/*
 * A charge stays where its object was made. So a job that was moved into its cgroup, or that ran
 * before the controller was on, holds more than its limits count: the difference between what
 * the kernel lists for its processes and what the cgroup is charged.
 */
#include <inttypes.h>

#include "base/error.h"
#include "base/privilege.h"
#include "cmd/cgroup/cgroup.h"
#include "kernel/cgroupfs_tree.h"
#include "kernel/netns.h"
#include "kernel/restrack.h"
#include "output/stdout.h"
#include "survey/census.h"

static int add_counts(const struct holding *holding, void *counts)
{
	for_each_kind(kind)
		((uint64_t *)counts)[kind] += holding->counts[kind];
	return 0;
}

static bool counts_towards(enum kind kind, enum cgroup_key key)
{
	if (kind == KIND_CTX)
		return key == CGROUP_UCTX || key == CGROUP_HCA_HANDLE;
	return kind_keys[kind] == key || (key == CGROUP_HCA_OBJECT && kind_is_hca_object(kind));
}

static int count_uncharged(const struct cgroup_account *account, enum cgroup_key key,
			   uint64_t *count)
{
	uint64_t held = 0;

	for_each_kind(kind) {
		uint64_t counts[KIND_COUNT] = {};
		int err;

		if (!counts_towards(kind, key))
			continue;
		err = census_each_under(account->device_name, account->device_index,
					kind == KIND_MR_MEM ? KIND_MR : kind, account->path,
					add_counts, counts);
		if (err)
			return err;
		held += counts[kind];
	}
	*count = held - MIN(account->keys[key].used, held);
	return 0;
}

static bool lists_contexts(const struct cgroup_account *account)
{
	return !account->device || restrack_is_listed(&restrack_ctx, account->device);
}

static int note_limit(const struct cgroup_account *account, const struct cgroup_limit *limit,
		      bool has_processes)
{
	const char *name = cgroup_key_names[limit->key];
	uint64_t used = account->keys[limit->key].used, contexts, count;
	int err;

	if (used > limit->max)
		print_notice("Note: %s is over the new limit on %s, with %s %" PRIu64 "/%" PRIu64
			     ". It keeps what it has, and gets no more.",
			     account->path, account->device_name, name, used, limit->max);

	if (!has_processes)
		return 0;
	/* Objects come after their context, and listing them all can take long. */
	err = count_uncharged(account, CGROUP_HCA_HANDLE, &contexts);
	if (err || (!contexts && lists_contexts(account)))
		return err;
	if (limit->key == CGROUP_AH || limit->key == CGROUP_MW || limit->key == CGROUP_FLOW) {
		print_notice("Note: processes in %s used %s before they were counted there. The limit leaves out any %s that they made then, and the kernel does not say how many.",
			     account->path, account->device_name, name);
		return 0;
	}
	err = count_uncharged(account, limit->key, &count);
	if (!err && count)
		print_notice("Note: processes in %s already hold %" PRIu64
			     " %s on %s that the limit will not count, since charges stay where objects were made. Restart them to count all.",
			     account->path, count, name, account->device_name);
	return err;
}

static bool can_list_elsewhere(void)
{
	return netns_is_initial() && privilege_has(CAP_SYS_ADMIN);
}

static int note_account(const struct cgroup_account *account, void *context)
{
	const struct cgroup_change *change = context;
	bool has_processes;
	int err = 0;

	if (!cgroup_change_covers(change, account))
		return 0;
	has_processes =
		(account->device || can_list_elsewhere()) && !cgroup_is_empty(account->path);
	vec_for_each(limit, &change->limits)
		if (!err && limit->max != CGROUP_UNLIMITED)
			err = note_limit(account, limit, has_processes);
	return err;
}

void cgroup_note_holdings(const struct cgroup_change *change)
{
	if (change->limits.count && cgroupfs_get(change->path, note_account, (void *)change)) {
		error_add(
			"The limits are set, but it is not known whether they count all that the job holds.");
		print_error();
	}
}
