// SPDX-License-Identifier: GPL-2.0-only
/* The accounts that have changed since the last question. kernel/peaks.h has the answer's form. */
#include "kernel/peaks.h"

#include <bpf/bpf.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/vec.h"
#include "probe/hooks.h"
#include "probe/peaks_state.h"
#include "probe/questions.h"

static const unsigned char image[] = {
#embed "probe/peaks.bpf.o"
};

static struct probe probe = { image, .size = sizeof(image) };

/* Many time slices, for a thread that was preempted between its twins. */
#define SECOND_LOOK_USEC 50000

#define NEEDED(function, program) HOOK(function, NULL, ESSENTIAL | UNSKIPPABLE, program)
#define TWINS(function, program) \
	NEEDED(function, program), HOOK(function, NULL, OPTIONAL, program "_twin")

/* The kernel calls the first three functions through pointers, so no compiler has inlined them. */
static struct hook table[] = {
	TWINS("alloc_commit_idr_uobject", "object_made"),
	TWINS("destroy_hw_idr_uobject", "object_going"),
	TWINS("destroy_hw_idr_uobject", "object_stayed"),
	TWINS("ib_uverbs_rereg_mr", "reregistering"),
	TWINS("rdma_restrack_add", "tracking"),
	TWINS("rdma_restrack_del", "untracking"),
	NEEDED("cgroup_rmdir", "cgroup_removed"),
};

/*
 * A program that opens several accounts needs an interrupt to refill the map's allocator meanwhile.
 * Only x86 runs kprobes with interrupts on, and PREEMPT_RT leaves the refill to a thread.
 */
static bool is_unfit_kprobe(const struct hook *hook)
{
	struct utsname kernel;

	uname(&kernel);
	return hook->flags & OPTIONAL &&
	       (!streq(kernel.machine, "x86_64") || strstr(kernel.version, "PREEMPT_RT"));
}

static struct hooks hooks = { table, ARRAY_SIZE(table), .is_moot = is_unfit_kprobe };

struct known_place {
	struct place place;
	bool is_needed;
};

static struct report {
	uint64_t top, oldest_round;
	struct buffer *answer;
	struct idmap places;
	VEC(struct level_key) finished;
} report;

static struct ring_buffer *final_counters;
static uint64_t since, skipped_before;

/* False if the cgroup is not below the top of the mount. */
static bool add_path(struct buffer *path, uint64_t id)
{
	const struct known_place *known = idmap_get(&report.places, id);

	if (id == report.top)
		return true;
	if (!known || !add_path(path, known->place.parent))
		return false;
	buffer_printf(path, "/%s", known->place.name);
	return true;
}

static void add_entry(struct peaks_entry entry, const void *body, size_t size)
{
	CLEANUP(buffer_free) struct buffer path = {};

	if (add_path(&path, entry.key.cgroup) && path.length)
		do
			buffer_add_char(&path, '\0');
		while (path.length % sizeof(uint64_t));
	if (!path.length && !entry.is_counter)
		return;
	entry.path_size = path.length;
	buffer_add(report.answer, &entry, sizeof(entry));
	buffer_add(report.answer, body, size);
	buffer_add(report.answer, buffer_string(&path), path.length);
}

static int take_counter(void *, void *data, size_t size)
{
	const struct final_counter *counter = data;

	add_entry((struct peaks_entry){ .key = { counter->cgroup, counter->device_index, false },
					.is_counter = true },
		  counter, size);
	return 0;
}

/* What is attached stays until the helper ends. */
static int attach(bool is_cgroup_v1)
{
	int err = hooks_load(&hooks, &probe) ?: hooks_attach(&hooks, &probe, NULL);
	struct peaks_state *state;

	if (err)
		return err;
	final_counters = must_allocate(
		ring_buffer__new(probe_map(&probe, "final_counters"), take_counter, NULL, NULL));
	state = probe.shared;
	state->is_cgroup_v1 = is_cgroup_v1;
	state->round = 1;
	skipped_before = hooks_missed(&hooks, &probe);
	state->is_on = true;
	since = clock_now();
	return 0;
}

static void take_place(const void *id, const void *place, void *)
{
	const struct known_place known = { .place = *(const struct place *)place };

	if (known.place.address)
		idmap_put(&report.places, *(const uint64_t *)id, xmemdup(&known, sizeof(known)));
}

/* One whose place is newer than the list of places comes in the next answer. */
static void take_account(const void *name, const void *value, void *)
{
	const struct level_key *key = name;
	const struct account *account = value;
	struct known_place *known = idmap_get(&report.places, key->cgroup);

	if (!known)
		return;
	if (account->round >= report.oldest_round || known->place.removed)
		add_entry((struct peaks_entry){ *key, .removed = known->place.removed },
			  &account->levels, sizeof(account->levels));
	if (known->place.removed && account->anchors <= 0)
		vec_push(&report.finished, *key);
	else
		known->is_needed = true;
}

static void forget_removed_cgroups(void)
{
	vec_for_each(key, &report.finished)
		bpf_map_delete_elem(probe_map(&probe, "accounts"), key);
	for_each_slot(slot, &report.places) {
		const struct known_place *known = slot->value;

		if (known->place.removed && !known->is_needed)
			bpf_map_delete_elem(probe_map(&probe, "places"), &slot->id);
	}
}

static int add_changes(void)
{
	int err = probe_list(&probe, "places", take_place, NULL) ?:
			  probe_list(&probe, "accounts", take_account, NULL);

	if (!err) {
		ring_buffer__consume(final_counters);
		forget_removed_cgroups();
	}
	idmap_clear(&report.places, free);
	vec_free(&report.finished);
	return err;
}

/* Too low while a call is between its twins on the way in, and too high on the way out. */
static int64_t estimate_unseen(const volatile struct peaks_state *state)
{
	int64_t skipped = (int64_t)(hooks_missed(&hooks, &probe) - skipped_before);

	return skipped - state->made_up;
}

static uint64_t calls_unseen(const volatile struct peaks_state *state)
{
	static int64_t known;
	int64_t first = estimate_unseen(state), second;

	if (first <= known)
		return known;
	usleep(SECOND_LOOK_USEC);
	second = estimate_unseen(state);
	if (second > known)
		known = MIN(first, second);
	return known;
}

/* @argument is the version of cgroups, and then the id of the one that paths start at. */
int answer_peaks(uint32_t, const char *argument, struct buffer *answer)
{
	int err = since ? 0 : attach(argument[0] == '1');
	volatile struct peaks_state *state = probe.shared;
	struct peaks_head head = { .since = since };

	if (err)
		return err;
	head.lost = state->lost + calls_unseen(state);
	buffer_add(answer, &head, sizeof(head));

	/* A change may straddle a question, so each is reported twice. */
	report = (struct report){ strtoull(argument + 1, NULL, 10), MAX(state->round, 2) - 1,
				  .answer = answer };
	state->round++;
	return state->last_busy_round >= report.oldest_round ? add_changes() : 0;
}
