// SPDX-License-Identifier: GPL-2.0-only
/* A QP stays with the cgroup that it was made in, so a cap misses a job that was moved under it. */
#include "base/error.h"
#include "cmd/pace/pace.h"
#include "kernel/cgroupfs_tree.h"
#include "kernel/owner.h"
#include "kernel/restrack.h"
#include "output/stdout.h"
#include "record/keyed.h"

struct tally {
	const char *path;
	uint64_t rate;
	size_t count;
};

/* A context has no rate, so each of the job's counts. */
static int count_if_faster(const struct record *record, void *context)
{
	struct value rate = keyed_find(record->attrs, RDMA_EXT_KEY_PACE_RATE, false);
	struct tally *tally = context;

	if (!rate.present || rate.number > tally->rate)
		tally->count += owner_is_under(record, tally->path);
	return 0;
}

void pace_note_uncovered(const struct device *device, const char *path, uint64_t rate)
{
	struct tally tally = { path, .rate = rate };
	struct restrack_query query = {
		.kind = &restrack_ctx,
		.link.device = device,
		.driver_details = true,
		.handler = count_if_faster,
		.context = &tally,
	};
	int err = cgroup_is_empty(path) ? 0 : restrack_list(&query);

	/* QPs come after their context, and listing them all can take long. */
	if (!err && tally.count) {
		tally.count = 0;
		query.kind = &restrack_qp;
		err = restrack_list(&query);
	}
	if (err) {
		error_add(
			"The cap is set, but it is not known whether it covers all of the job's QPs.");
		print_error();
	} else if (tally.count) {
		print_notice("Note: processes in %s hold %zu QP%s on %s made in another cgroup, which the cap does not cover. Restart them, or use 'rdma pace bind' with their pid.",
			     path, tally.count, tally.count == 1 ? "" : "s", device->name);
	}
}
