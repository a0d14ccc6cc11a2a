/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether an event is wanted, and the part of its sighting that all have: owner and device. */
#ifndef RDMA_PROBE_TRACE_SIGHTING_BPF_H
#define RDMA_PROBE_TRACE_SIGHTING_BPF_H

#include "probe/hook.bpf.h"
#include "probe/pid.bpf.h"
#include "probe/trace_state.h"

#define RING_BYTES (16 << 20)
#define TABLE_ENTRIES 16384
/* Once a shared ring is half full, a cgroup may add this many events in each period of 4 s. */
#define SHARE_EVENTS 4
#define SHARE_PERIOD_SHIFT 32
#define SHARE_ENTRIES 1024
#define PID_MAX_LIMIT (4 << 20)

struct trace_state state SHARED;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, RING_BYTES);
} sightings SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, TABLE_ENTRIES);
	__type(key, __u64);
	__type(value, struct trace_rule);
} table SEC(".maps");

struct share_key {
	__u64 cgroup, period;
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, SHARE_ENTRIES);
	__type(key, struct share_key);
	__type(value, __u64);
} shares SEC(".maps");

/* A bit for each process. Every fork writes its child's, so a reused pid starts anew. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, PID_MAX_LIMIT / 64);
	__type(key, __u32);
	__type(value, __u64);
} descendants SEC(".maps");

/* What is known of an event before it is taken. */
struct occurrence {
	const struct trace_rule *rule;
	struct task_struct *task; /* NULL if no process owns it */
	struct ib_device *device; /* may be NULL */
	__u64 code, duration, limiter;
	bool has_failed;
};

static __always_inline const struct trace_rule *look_up(enum trace_key kind, __u64 number)
{
	__u64 key = TRACE_KEY(kind, number);

	return bpf_map_lookup_elem(&table, &key);
}

static __always_inline __u64 *descendants_near(__u32 process)
{
	__u32 index = process / 64;

	return bpf_map_lookup_elem(&descendants, &index);
}

static __always_inline bool is_descendant(__u32 process)
{
	const __u64 *word = descendants_near(process);

	return word && *word >> process % 64 & 1;
}

static __always_inline bool is_followed(struct task_struct *task)
{
	return !state.settings.only_children || is_descendant(BPF_CORE_READ(task, tgid));
}

RUNNABLE(find_client)
{
	state.client = client_process();
	learn_own_namespace();
	return 0;
}

SEC("raw_tp/sched_process_fork") int forked(struct task_struct **tasks)
{
	struct task_struct *parent_task = tasks[0], *child_task = tasks[1];
	__u32 parent = BPF_CORE_READ(parent_task, tgid), child = BPF_CORE_READ(child_task, tgid);
	__u64 *word = descendants_near(child), bit = 1ULL << child % 64;

	if (!word || child == parent)
		return 0;
	if (parent == state.client || is_descendant(parent))
		__sync_fetch_and_or(word, bit);
	else
		__sync_fetch_and_and(word, ~bit);
	return 0;
}

/* An object holds its task, and that its signal_struct; an ended process's leader may be freed. */
static __always_inline void identify(struct task_struct *task, struct sighted_owner *owner)
{
	struct pid *process = BPF_CORE_READ(task, signal, pids[PIDTYPE_TGID]);
	struct task_struct *leader = process ? BPF_CORE_READ(task, group_leader) : task;
	struct cgroup *cgroup = cgroup_of(task, state.settings.is_cgroup_v1);

	owner->is_process = true;
	owner->is_contained = BPF_CORE_READ(process, level) > 0;
	owner->pid = own_number(process);
	owner->tid = own_number(BPF_CORE_READ(task, thread_pid));
	owner->uid = BPF_CORE_READ(task, real_cred, uid.val);
	owner->start_time = BPF_CORE_READ(leader, start_boottime);
	owner->cgroup = BPF_CORE_READ(cgroup, kn, id);
	bpf_core_read_str(owner->comm, COMM_SIZE, &leader->comm);
	bpf_core_read_str(owner->thread_comm, COMM_SIZE, &task->comm);
}

static __always_inline bool is_chosen(enum trace_key kind, __u64 one, __u64 other)
{
	return !(state.settings.choices & 1 << kind) || look_up(kind, one) || look_up(kind, other);
}

/* A module's objects have a comm too, which is left to the reader to compare. */
static __always_inline bool is_owner_wanted(const struct sighted_owner *owner)
{
	if (!owner->is_process)
		return !(state.settings.choices & (1 << KEY_PID | 1 << KEY_UID));
	return is_chosen(KEY_PID, owner->pid, owner->tid) &&
	       is_chosen(KEY_UID, owner->uid, owner->uid) &&
	       is_chosen(KEY_COMM, comm_digest(owner->comm), comm_digest(owner->thread_comm)) &&
	       !look_up(KEY_MUTED, owner->cgroup);
}

struct climb {
	struct sighting *seen;
	struct cgroup *cgroup;
	__u64 limiter;
};

/* The path is taken now, because a failed job's cgroup is soon gone. */
static long add_cgroup_name([[maybe_unused]] __u32 round, struct climb *climb)
{
	struct sighted_owner *owner = &climb->seen->owner;
	struct cgroup *cgroup = climb->cgroup;
	struct kernfs_node *node = BPF_CORE_READ(cgroup, kn);
	const char *name = BPF_CORE_READ(node, name);
	__u64 id = BPF_CORE_READ(node, id), length = owner->path_length;
	long added;

	if (id == climb->limiter) {
		owner->has_limiter = true;
		owner->limiter_offset = length;
	}
	owner->has_path = id == state.settings.top_cgroup;
	if (id == state.settings.top_cgroup || length > CGROUP_PATH_SIZE)
		return 1;
	added = bpf_probe_read_kernel_str(climb->seen->cgroup_names + length, CGROUP_NAME_SIZE,
					  name);
	owner->path_length = length + added;
	climb->cgroup = BPF_CORE_READ(cgroup, self.parent, cgroup);
	return added <= 0 || !climb->cgroup;
}

static __always_inline bool is_outcome_wanted(bool has_failed, __u64 duration)
{
	return state.is_on && (has_failed || !state.settings.only_failed) &&
	       duration >= state.settings.slower;
}

static __always_inline void count_lost(void)
{
	__sync_fetch_and_add(&state.lost, 1);
}

/* This tells the reader whose event is missing. */
static __always_inline void submit_as_lost(struct sighting *seen)
{
	__sync_fetch_and_add(&state.lost_after_warning, 1);
	seen->rule = RULE_LOST;
	seen->code = 0;
	bpf_ringbuf_submit(seen, 0);
}

/* How many events came before this one in its share. A race only makes the share larger. */
static __always_inline __u64 use_share(const struct sighted_owner *owner)
{
	struct share_key key = { .cgroup = owner->cgroup };
	__u64 *used;

	if (!state.settings.shared_ring_bytes || !owner->is_process ||
	    bpf_ringbuf_query(&sightings, BPF_RB_AVAIL_DATA) < state.settings.shared_ring_bytes / 2)
		return 0;
	key.period = bpf_ktime_get_ns() >> SHARE_PERIOD_SHIFT;
	used = bpf_map_lookup_elem(&shares, &key);
	if (used)
		return (*used)++;
	bpf_map_update_elem(&shares, &key, &(__u64){ 1 }, BPF_NOEXIST);
	return 0;
}

/*
 * Gives NULL, or a sighting to complete and submit. It never waits for room. Unless this is
 * inlined, the caller tests for NULL a second time, which the verifier of Linux 6.1 takes for a
 * leak.
 */
static __always_inline struct sighting *begin_sighting(const struct occurrence *what)
{
	struct task_struct *task = what->task;
	const struct trace_rule *rule = what->rule;
	struct ib_device *device = what->device;
	__u32 index = device ? BPF_CORE_READ(device, index) : -1;
	struct sighted_owner owner = {};
	struct sighting *seen;
	bool has_failed;
	__u64 used;

	if (!rule || !rule->is_wanted)
		return NULL;
	has_failed = what->has_failed | rule->is_failure;
	if (!is_outcome_wanted(has_failed, what->duration) || !is_chosen(KEY_DEVICE, index, index))
		return NULL;
	if (!is_followed(task))
		return NULL;
	if (task)
		identify(task, &owner);
	if (!is_owner_wanted(&owner))
		return NULL;

	used = use_share(&owner);
	if (used > SHARE_EVENTS) {
		__sync_fetch_and_add(&state.lost_after_warning, 1);
		return NULL;
	}
	seen = bpf_ringbuf_reserve(&sightings, sizeof(*seen), 0);
	if (!seen) {
		count_lost();
		return NULL;
	}
	__builtin_memset(seen, 0, __builtin_offsetof(struct sighting, cgroup_names));
	seen->time = bpf_ktime_get_ns();
	seen->duration = what->duration;
	seen->code = what->code;
	seen->rule = rule->index;
	seen->has_failed = has_failed;
	seen->owner = owner;
	seen->device_index = index;
	seen->has_device = device && bpf_core_read_str(seen->device_name, sizeof(seen->device_name),
						       &device->name) > 0;
	if (task)
		bpf_loop(CGROUP_DEPTH_MAX, add_cgroup_name,
			 &(struct climb){ seen, cgroup_of(task, state.settings.is_cgroup_v1),
					  what->limiter },
			 0);
	if (used < SHARE_EVENTS)
		return seen;
	submit_as_lost(seen);
	return NULL;
}

#endif
