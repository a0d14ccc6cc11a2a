// SPDX-License-Identifier: GPL-2.0-only
/* A QP stays with the cgroup that it was made in, so a cap misses a job that was moved under it. */
#include "base/error.h"
#include "cmd/pace/pace.h"
#include "kernel/cgroupfs_tree.h"
#include "kernel/restrack.h"
#include "output/stdout.h"
#include "record/keyed.h"
#include "survey/census.h"

struct tally {
	const struct device *device;
	uint64_t rate;
	bool has_context;
	size_t count;
};

static int note_context(UNUSED const struct holding *holding, void *tally)
{
	((struct tally *)tally)->has_context = true;
	return 0;
}

static int count_if_faster(const struct record *record, void *context)
{
	struct value rate = keyed_find(record->attrs, RDMA_EXT_KEY_PACE_RATE, false);
	struct tally *tally = context;

	tally->count += !rate.present || rate.number > tally->rate;
	return 0;
}

/* The census may be older than the cap, so each QP is asked for its rate. */
static int count_qps(const struct holding *holding, void *context)
{
	struct tally *tally = context;
	const struct restrack_query query = { &restrack_qp, .link.device = tally->device,
					      .driver_details = true, .handler = count_if_faster,
					      .context = tally };

	for_each_number(lqpn, &holding->lqpns) {
		int err = restrack_get(&query, lqpn);

		/* One that has no port yet cannot be asked for, and sends nothing. */
		if (err && err != -EAGAIN && err != -ENOENT)
			return err;
	}
	return 0;
}

void pace_note_uncovered(const struct device *device, const char *path, uint64_t rate)
{
	struct tally tally = { device, .rate = rate };
	int err = 0;

	if (!cgroup_is_empty(path))
		err = census_each_under(device->name, device->index, KIND_CTX, path, note_context,
					&tally);
	/* QPs come after their context, and listing them all can take long. */
	if (!err && tally.has_context)
		err = census_each_under(device->name, device->index, KIND_QP, path, count_qps,
					&tally);
	if (err) {
		error_add(
			"The cap is set, but it is not known whether it covers all of the job's QPs.");
		print_error();
	} else if (tally.count) {
		print_notice("Note: processes in %s hold %zu QP%s on %s made in another cgroup, which the cap does not cover. Restart them, or use 'rdma pace bind' with their pid.",
			     path, tally.count, tally.count == 1 ? "" : "s", device->name);
	}
}
