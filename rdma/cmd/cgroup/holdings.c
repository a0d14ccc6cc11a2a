// SPDX-License-Identifier: GPL-2.0-only
/*
 * A charge stays where its object was made. So a job that was moved into its cgroup, or that ran
 * before the controller was on, holds more than its limits count: the difference between what
 * the kernel lists for its processes and what the cgroup is charged.
 */
#include <inttypes.h>

#include "base/error.h"
#include "cmd/cgroup/cgroup.h"
#include "kernel/cgroupfs_tree.h"
#include "kernel/owner.h"
#include "kernel/restrack.h"
#include "output/stdout.h"

/* The kernel does not list address handles, memory windows or flows. */
static const struct restrack_kind *const listed_as[CGROUP_KEY_COUNT] = {
	[CGROUP_UCTX] = &restrack_ctx, [CGROUP_PD] = &restrack_pd,   [CGROUP_CQ] = &restrack_cq,
	[CGROUP_MR] = &restrack_mr,    [CGROUP_SRQ] = &restrack_srq, [CGROUP_QP] = &restrack_qp,
};

/* What the processes of a cgroup hold on one device. Each kind is listed once, if at all. */
struct holdings {
	const struct cgroup_account *account;
	uint64_t held[CGROUP_KEY_COUNT];
	bool listed[CGROUP_KEY_COUNT];
	enum cgroup_key listing;
};

static int count_object(const struct record *record, void *context)
{
	struct holdings *holdings = context;

	if (!owner_is_under(record, holdings->account->path))
		return 0;
	holdings->held[holdings->listing]++;
	holdings->held[holdings->listing == CGROUP_UCTX ? CGROUP_HCA_HANDLE : CGROUP_HCA_OBJECT]++;
	holdings->held[CGROUP_MR_MEM] += restrack_registered_bytes(record);
	return 0;
}

static bool counts_towards(enum cgroup_key kind, enum cgroup_key key)
{
	return kind == key ||
	       key == (kind == CGROUP_UCTX ? CGROUP_HCA_HANDLE : CGROUP_HCA_OBJECT) ||
	       (kind == CGROUP_MR && key == CGROUP_MR_MEM);
}

static int count_uncharged(struct holdings *holdings, enum cgroup_key key, uint64_t *count)
{
	uint64_t charged = holdings->account->keys[key].used;

	for_each_cgroup_key(kind) {
		struct restrack_query query = { listed_as[kind],
						{ .device = holdings->account->device },
						.driver_details = true,
						.handler = count_object,
						.context = holdings };
		int err;

		if (!query.kind || holdings->listed[kind] || !counts_towards(kind, key))
			continue;
		holdings->listed[kind] = true;
		holdings->listing = kind;
		err = restrack_list(&query);
		if (err)
			return err;
	}
	*count = holdings->held[key] - MIN(charged, holdings->held[key]);
	return 0;
}

static int note_limit(struct holdings *holdings, const struct cgroup_limit *limit)
{
	const struct cgroup_account *account = holdings->account;
	const char *name = cgroup_key_names[limit->key];
	uint64_t used = account->keys[limit->key].used, contexts, count;
	int err;

	if (used > limit->max)
		print_notice("Note: %s is over the new limit on %s, with %s %" PRIu64 "/%" PRIu64
			     ". It keeps what it has, and gets no more.",
			     account->path, account->device_name, name, used, limit->max);

	if (cgroup_is_empty(account->path))
		return 0;
	/* Objects come after their context, and listing them all can take long. */
	err = count_uncharged(holdings, CGROUP_HCA_HANDLE, &contexts);
	if (err || !contexts)
		return err;
	if (limit->key == CGROUP_AH || limit->key == CGROUP_MW || limit->key == CGROUP_FLOW) {
		print_notice("Note: processes in %s used %s before they were counted there. The limit leaves out any %s that they made then, and the kernel does not say how many.",
			     account->path, account->device_name, name);
		return 0;
	}
	err = count_uncharged(holdings, limit->key, &count);
	if (!err && count)
		print_notice("Note: processes in %s already hold %" PRIu64
			     " %s on %s that the limit will not count, since charges stay where objects were made. Restart them to count all.",
			     account->path, count, name, account->device_name);
	return err;
}

static int note_account(const struct cgroup_account *account, void *context)
{
	const struct cgroup_change *change = context;
	struct holdings holdings = { .account = account };
	int err = 0;

	vec_for_each(limit, &change->limits)
		if (!err && limit->max != CGROUP_UNLIMITED && account->device &&
		    streq(limit->device_name, account->device_name))
			err = note_limit(&holdings, limit);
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
