// SPDX-License-Identifier: GPL-2.0-only
/* rdma pace bind and unbind */
#include <inttypes.h>

#include "base/error.h"
#include "base/signals.h"
#include "cmd/pace/pace.h"
#include "kernel/pace_cgroup.h"

enum {
	BIND_DEV,
	BIND_LQPN,
	BIND_PID,
	BIND_CGROUP,
	BIND_INDEX
};

/* The bindings that the listed QPs had before the command. */
struct earlier {
	const struct ranges *listed;
	VEC(struct pace_binding) bindings;
};

static int note_earlier(const struct record *record, void *context)
{
	const struct pace_binding *binding = record->data;
	struct earlier *earlier = context;

	if (binding->target.kind == PACE_QP && ranges_contain(earlier->listed, binding->target.id))
		vec_push(&earlier->bindings, *binding);
	return 0;
}

/* One QP needs no record: its one request either happens or does not. */
static int find_earlier(const struct device *device, struct earlier *earlier)
{
	if (ranges_size(earlier->listed) == 1)
		return 0;
	return pace_list_bindings(device, PACE_ANY_INDEX, note_earlier, earlier);
}

static struct pace_target qp_target(uint64_t lqpn)
{
	return (struct pace_target){ PACE_QP, lqpn };
}

/* Put back the QPs below @failed. One that was bound before is never unpaced on the way. */
static void undo_bind(const struct device *device, const struct earlier *earlier, uint64_t failed)
{
	CLEANUP(ranges_free) struct ranges restored = {};
	char *message = error_save();

	vec_for_each(binding, &earlier->bindings) {
		if (binding->target.id < failed) {
			pace_bind(device, binding->target, binding->entry.index);
			ranges_add(&restored, binding->target.id, binding->target.id);
		}
	}
	ranges_sort(&restored);
	for_each_number(lqpn, earlier->listed) {
		if (lqpn >= failed)
			break;
		if (!ranges_contain(&restored, lqpn))
			pace_unbind(device, qp_target(lqpn));
	}
	error_restore(message);
}

static int refuse_qp(int err, uint64_t lqpn)
{
	return hint(err, "Nothing was changed, because of lqpn %" PRIu64 ".", lqpn);
}

static int bind_qps(const struct device *device, const struct earlier *earlier, uint32_t index)
{
	for_each_number(lqpn, earlier->listed) {
		int err = pace_bind(device, qp_target(lqpn), index);

		if (err) {
			undo_bind(device, earlier, lqpn);
			return refuse_qp(err, lqpn);
		}
	}
	return 0;
}

static int unbind_qps(const struct device *device, const struct earlier *earlier)
{
	CLEANUP(ranges_free) struct ranges bound = {};

	if (ranges_size(earlier->listed) == 1) {
		uint64_t lqpn = earlier->listed->items->first;
		int err = pace_unbind(device, qp_target(lqpn));

		return err ? refuse_qp(err, lqpn) : 0;
	}

	vec_for_each(binding, &earlier->bindings)
		ranges_add(&bound, binding->target.id, binding->target.id);
	ranges_sort(&bound);
	for_each_number(lqpn, earlier->listed)
		if (!ranges_contain(&bound, lqpn))
			return refuse_qp(fail("The QP has no binding of its own; see 'rdma pace show binding'."),
					 lqpn);

	vec_for_each(binding, &earlier->bindings) {
		int err = pace_unbind(device, binding->target);

		/* A QP that has just been destroyed is as unbound as was asked. */
		if (err && err != -ENOENT)
			return err;
	}
	return 0;
}

static int change_qps(const struct device *device, const struct ranges *listed, uint32_t index)
{
	struct earlier earlier = { .listed = listed };
	int err = find_earlier(device, &earlier);
	HOLD_SIGNALS;

	if (!err)
		err = index ? bind_qps(device, &earlier, index) : unbind_qps(device, &earlier);
	vec_free(&earlier.bindings);
	return err;
}

/* Without an index this is unbind. */
static int run_change(struct request *request)
{
	const struct arg *args = request->args;
	const struct device *device = args[BIND_DEV].link.device;
	const struct arg *named = &args[args[BIND_PID].given ? BIND_PID : BIND_CGROUP];
	struct pace_target target = { PACE_PROCESS, args[BIND_PID].number };
	uint32_t index = args[BIND_INDEX].number;
	struct pace_entry entry;
	int err = pace_require(device);

	if (!err && args[BIND_CGROUP].given)
		err = pace_cgroup_target(args[BIND_CGROUP].text, &target);
	if (err)
		return err;

	if (args[BIND_LQPN].given) {
		err = change_qps(device, &args[BIND_LQPN].list, index);
	} else {
		err = index ? pace_bind(device, target, index) : pace_unbind(device, target);
		if (err)
			error_add("Nothing was changed for %s %s.", named->param->word,
				  named->word);
	}
	if (err == -ENOENT && index)
		return pace_find_entry(device, index, &entry) ?: err;
	if (err == -ENOENT)
		return hint(err, "'rdma pace show binding' says who is bound.");
	if (!err && index && target.kind == PACE_CGROUP && !pace_find_entry(device, index, &entry))
		pace_note_uncovered(device, named->text, entry.params.rate);
	return err;
}

/* clang-format off */
#define TARGET_PARAMS								\
	[BIND_DEV] = PACE_DEV_PARAM,						\
	[BIND_LQPN] = { "lqpn", &arg_u32_list, "these QPs, each on its own", PARAM_ONE_OF }, \
	[BIND_PID] = { "pid", &arg_pid, "all QPs of this process together", PARAM_ONE_OF }, \
	[BIND_CGROUP] = { "cgroup", &arg_cgroup,				\
			  "all QPs of this cgroup and those below it together", PARAM_ONE_OF }
/* clang-format on */

static const struct param bind_params[] = { TARGET_PARAMS, [BIND_INDEX] = PACE_INDEX_PARAM, {} };
static const struct param unbind_params[] = { TARGET_PARAMS, {} };

const struct command pace_bind_command = {
	.help = "pace QPs, a process or a cgroup at an entry's rate",
	.run = run_change,
	.params = bind_params,
	.remedy = "A rate belongs to an entry, which 'rdma pace alloc' makes.",
};

const struct command pace_unbind_command = {
	.help = "remove a binding",
	.run = run_change,
	.params = unbind_params,
};
