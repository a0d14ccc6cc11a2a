// SPDX-License-Identifier: GPL-2.0-only
/*
 * Count objects as they come and go. Only the reader knows which cgroup is the top of a job, so
 * each change goes to the account of the owner's cgroup alone, and to one for each subtree that
 * this is in. Nothing is kept for a single object: it belongs to the anchor of its context.
 */
#include <linux/errno.h>
#include <rdma/ib_user_ioctl_cmds.h>

#include "probe/twins.bpf.h"
#include "probe/walk_state.h"

#define CSS_ONLINE (1 << 1)
#define RDMA_COUNTER_MASK_PID (1 << 1)
#define PEAK_TRIES 8

enum rdma_remove_reason {
	RDMA_REMOVE_ABORT
};

struct uverbs_attr_bundle {
	struct ib_uverbs_file *ufile;
} KERNEL_TYPE;

struct rdma_stat_desc {
	const char *name;
} KERNEL_TYPE;

struct rdma_hw_stats {
	struct rdma_stat_desc *descs;
	unsigned long *is_disabled;
	int num_counters;
	__u64 value[];
} KERNEL_TYPE;

struct rdma_counter_mode {
	enum rdma_nl_counter_mask {
		RDMA_COUNTER_MASK_QP_TYPE = 1
	} mask;
} KERNEL_TYPE;

struct rdma_counter {
	struct rdma_restrack_entry res;
	struct ib_device *device;
	__u32 id;
	struct rdma_counter_mode mode;
	struct rdma_hw_stats *stats;
} KERNEL_TYPE;

/* The account of a context or a CM ID, which stays the same if its process moves. */
struct anchor {
	__u64 cgroup; /* 0 if it is not to be counted */
	__u32 device_index;
};

#define TABLE(name, key_type, value_type, size)       \
	struct {                                      \
		__uint(type, BPF_MAP_TYPE_HASH);      \
		__uint(map_flags, BPF_F_NO_PREALLOC); \
		__uint(max_entries, size);            \
		__type(key, key_type);                \
		__type(value, value_type);            \
	} name SEC(".maps")

TABLE(places, __u64, struct place, 1 << 14);
TABLE(accounts, struct level_key, struct account, 1 << 16);
/* By the address of the entry in the resource tracker. */
TABLE(anchors, __u64, struct anchor, 1 << 17);

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 2 << 20);
} final_counters SEC(".maps");

/* Too large for the stack. */
struct place empty_place;
struct account empty_account;

static __always_inline __u64 id_of(struct cgroup *cgroup)
{
	return cgroup ? BPF_CORE_READ(cgroup, kn, id) : 0;
}

struct opening {
	struct cgroup *cgroup;
	struct ib_device *device;
	__u32 device_index, uid;
};

/* Two threads may fill in one place, but with the same. */
static __always_inline void need_place(struct cgroup *cgroup, __u64 id)
{
	struct place *place;

	bpf_map_update_elem(&places, &id, &empty_place, BPF_NOEXIST);
	place = bpf_map_lookup_elem(&places, &id);
	if (!place || place->address)
		return;
	place->parent = id_of(BPF_CORE_READ(cgroup, self.parent, cgroup));
	bpf_probe_read_kernel_str(place->name, sizeof(place->name),
				  BPF_CORE_READ(cgroup, kn, name));
	__sync_lock_test_and_set(&place->address, (__u64)cgroup);
	if (!(BPF_CORE_READ(cgroup, self.flags) & CSS_ONLINE))
		place->removed = bpf_ktime_get_ns();
}

/* The first step is for the cgroup alone, and the others for it and for each ancestor. */
static long open_account(__u32 step, struct opening *opening)
{
	struct ib_device *device = opening->device;
	struct cgroup *cgroup = opening->cgroup;
	struct level_key key = { id_of(cgroup), opening->device_index, step > 0 };
	struct account *account;

	need_place(cgroup, key.cgroup);
	bpf_map_update_elem(&accounts, &key, &empty_account, BPF_NOEXIST);
	account = bpf_map_lookup_elem(&accounts, &key);
	if (!account)
		return count_lost();
	__sync_fetch_and_add(&account->anchors, 1);
	if (!account->levels.uid)
		account->levels.uid = opening->uid;
	bpf_core_read_str(account->levels.device_name, sizeof(account->levels.device_name),
			  &device->name);
	if (!account->levels.first_used)
		account->levels.first_used = bpf_ktime_get_ns();
	if (step)
		opening->cgroup = BPF_CORE_READ(cgroup, self.parent, cgroup);
	return !opening->cgroup;
}

static long climb([[maybe_unused]] __u32 step, struct cgroup **cgroup)
{
	struct cgroup *child = *cgroup;

	*cgroup = BPF_CORE_READ(child, self.parent, cgroup);
	return 0;
}

/* A tenant can nest cgroups without end. What is too deep for the loops counts as its ancestor's.
 */
static __always_inline struct cgroup *counted_cgroup(struct task_struct *task)
{
	struct cgroup *cgroup = cgroup_of(task, state.is_cgroup_v1);
	int excess = BPF_CORE_READ(cgroup, level) - (CGROUP_DEPTH_MAX - 2);

	if (excess > 0)
		bpf_loop(excess, climb, &cgroup, 0);
	return cgroup;
}

/* The entry holds its task, even one that has ended. Global, so that it is verified once. */
__noinline int add_anchor(__u64 entry_address, __u64 device_address)
{
	struct rdma_restrack_entry *entry = (void *)entry_address;
	struct task_struct *task = BPF_CORE_READ(entry, task);
	struct ib_device *device = (void *)device_address;
	__u32 device_index = BPF_CORE_READ(device, index);
	__u32 uid = BPF_CORE_READ(task, real_cred, uid.val);
	struct opening opening = { counted_cgroup(task), device, device_index, uid };
	struct anchor anchor = { id_of(opening.cgroup), device_index };
	long err = bpf_map_update_elem(&anchors, &entry_address, &anchor, BPF_NOEXIST);

	if (err)
		return err != -EEXIST && count_lost();
	if (anchor.cgroup)
		bpf_loop(CGROUP_DEPTH_MAX, open_account, &opening, 0);
	return 0;
}

struct change {
	struct level_key key;
	__u32 kind;
	__s64 count, bytes;
	bool drops_anchor, reregisters;
};

static __always_inline void move_level(struct levels *levels, __u64 kind, __s64 amount)
{
	__s64 now, peak;

	/* Or the compiler checks another register than the one that it uses. */
	__asm__ volatile("" : "+r"(kind));
	if (kind >= PEAK_COUNT || !amount)
		return;
	now = __sync_add_and_fetch(&levels->now[kind], amount);
	for (int try = 0; try < PEAK_TRIES; try++) {
		peak = *(volatile __s64 *)&levels->peak[kind];
		if (now <= peak ||
		    __sync_val_compare_and_swap(&levels->peak[kind], peak, now) == peak)
			return;
	}
	count_lost();
}

/* In the same steps as open_account(). */
static long change_account(__u32 step, struct change *change)
{
	struct level_key key = change->key;
	const struct place *place = bpf_map_lookup_elem(&places, &key.cgroup);
	struct account *account = bpf_map_lookup_elem(&accounts, &key);

	if (!place || !account)
		return count_lost();
	if (step)
		change->key.cgroup = place->parent;
	change->key.with_descendants = true;

	move_level(&account->levels, change->kind, change->count);
	move_level(&account->levels, PEAK_BYTES, change->bytes);
	if (change->kind != PEAK_CTX && change->kind != PEAK_CM_ID)
		move_level(&account->levels, PEAK_OBJECTS, change->count);
	if (change->reregisters)
		account->levels.has_reregistered = true;
	if (change->drops_anchor) {
		account->levels.last_closed = bpf_ktime_get_ns();
		__sync_fetch_and_add(&account->anchors, -1);
	}
	account->round = state.last_busy_round = state.round;
	return !change->key.cgroup;
}

/* A context that is older than these programs gets its anchor here. */
static __always_inline int apply(struct change *change, struct rdma_restrack_entry *entry,
				 struct ib_device *device)
{
	__u64 address = (__u64)entry;
	const struct anchor *anchor = bpf_map_lookup_elem(&anchors, &address);

	if (!anchor) {
		add_anchor(address, (__u64)device);
		anchor = bpf_map_lookup_elem(&anchors, &address);
	}
	if (!anchor)
		return 0;
	change->key = (struct level_key){ anchor->cgroup, anchor->device_index, false };
	if (change->key.cgroup)
		bpf_loop(CGROUP_DEPTH_MAX, change_account, change, 0);
	if (change->drops_anchor)
		bpf_map_delete_elem(&anchors, &address);
	return 0;
}

static __always_inline int apply_to_context(struct change *change, struct ib_ucontext *context)
{
	if (!context)
		return 0;
	return apply(change, &context->res, BPF_CORE_READ(context, device));
}

static __always_inline enum peak kind_of(__u32 type)
{
	switch (type) {
	case UVERBS_OBJECT_PD:
		return PEAK_PD;
	case UVERBS_OBJECT_CQ:
		return PEAK_CQ;
	case UVERBS_OBJECT_QP:
		return PEAK_QP;
	case UVERBS_OBJECT_SRQ:
		return PEAK_SRQ;
	case UVERBS_OBJECT_MR:
		return PEAK_MR;
	case UVERBS_OBJECT_AH:
		return PEAK_AH;
	case UVERBS_OBJECT_MW:
		return PEAK_MW;
	case UVERBS_OBJECT_FLOW:
		return PEAK_FLOW;
	default:
		return PEAK_OTHER;
	}
}

static __always_inline int count_object(struct ib_uobject *uobject, __s64 count)
{
	struct ib_mr *mr = BPF_CORE_READ(uobject, object);
	__u32 type = BPF_CORE_READ(uobject, uapi_object, id);
	__u64 length = type == UVERBS_OBJECT_MR ? BPF_CORE_READ(mr, length) : 0;
	/* An implicit on-demand MR has the length 2^64 - 1, and registers nothing. */
	struct change change = { .kind = kind_of(type),
				 count,
				 length == -1ULL ? 0 : count * length };

	return apply_to_context(&change, BPF_CORE_READ(uobject, context));
}

static __always_inline void on_object_made(struct ib_uobject *uobject, __u64, struct note *)
{
	count_object(uobject, 1);
}
ENTRY_TWINS(object_made)

/* On the way in, while an MR still has its length. An object that is aborted was never counted. */
static __always_inline void on_object_going(struct ib_uobject *uobject, __u32 reason,
					    struct note *note)
{
	bool is_aborted = reason == bpf_core_enum_value(enum rdma_remove_reason, RDMA_REMOVE_ABORT);

	note->awaits_return = true;
	note->kept = is_aborted ? NULL : uobject;
	if (!is_aborted)
		count_object(uobject, -1);
}
ENTRY_TWINS(object_going)

static __always_inline void on_object_stayed(int error, const struct note *note)
{
	if (error && note->kept)
		count_object(note->kept, 1);
}
RETURN_TWINS(object_stayed)

static __always_inline void on_reregistering(struct uverbs_attr_bundle *call, __u64, struct note *)
{
	apply_to_context(&(struct change){ .reregisters = true },
			 BPF_CORE_READ(call, ufile, ucontext));
}
ENTRY_TWINS(reregistering)

struct counter_copy {
	struct final_counter *to;
	struct rdma_hw_stats *from;
};

static long copy_statistic(__u64 index, struct counter_copy *copy)
{
	struct rdma_hw_stats *from = copy->from;
	struct final_statistic *to;
	struct rdma_stat_desc *description;

	index = (__u32)index;
	__asm__ volatile("" : "+r"(index));
	if (index >= FINAL_STATISTICS_MAX)
		return 1;
	to = &copy->to->statistics[index];
	description = (void *)BPF_CORE_READ(from, descs) +
		      index * bpf_core_type_size(struct rdma_stat_desc);
	to->value = read_word((void *)from + bpf_core_field_offset(struct rdma_hw_stats, value) +
			      index * sizeof(__u64));
	bpf_probe_read_kernel_str(to->name, sizeof(to->name), BPF_CORE_READ(description, name));
	if (read_word(BPF_CORE_READ(from, is_disabled)) >> index & 1)
		to->name[0] = '\0';
	return 0;
}

/* The kernel has just read it, to add it to its port's totals. */
static __always_inline int keep_counter(struct rdma_counter *counter)
{
	struct task_struct *task = BPF_CORE_READ(counter, res.task);
	struct final_counter *final = bpf_ringbuf_reserve(&final_counters, sizeof(*final), 0);
	struct rdma_hw_stats *stats = BPF_CORE_READ(counter, stats);
	bool is_of_process = task && BPF_CORE_READ(counter, mode.mask) & RDMA_COUNTER_MASK_PID;
	__u32 count = BPF_CORE_READ(stats, num_counters);

	if (!final) {
		count_lost();
		return 0;
	}
	final->time = bpf_ktime_get_ns();
	final->cgroup = is_of_process ? id_of(counted_cgroup(task)) : 0;
	final->device_index = BPF_CORE_READ(counter, device, index);
	final->number = BPF_CORE_READ(counter, id);
	final->count = count;
	bpf_loop(count, copy_statistic, &(struct counter_copy){ final, stats }, 0);
	bpf_ringbuf_submit(final, BPF_RB_NO_WAKEUP);
	state.last_busy_round = state.round;
	return 0;
}

/* Contexts and CM IDs are no user objects, so they are taken from the resource tracker. */
static __always_inline int count_tracked(struct rdma_restrack_entry *entry, bool is_going)
{
	struct change change = { .count = is_going ? -1 : 1, .drops_anchor = is_going };
	enum tracker tracker = (enum tracker)BPF_CORE_READ(entry, type);
	struct ib_device *device;

	if (tracker != TRACKER_CTX && tracker != TRACKER_CM_ID && tracker != TRACKER_COUNTER)
		return 0;
	if (BPF_CORE_READ(entry, valid) != is_going)
		return 0;
	if (tracker == TRACKER_COUNTER)
		return is_going ? keep_counter(CONTAINER(entry, struct rdma_counter, res)) : 0;
	if (!BPF_CORE_READ(entry, user))
		return 0;
	if (tracker == TRACKER_CTX) {
		struct ib_ucontext *context = CONTAINER(entry, struct ib_ucontext, res);

		change.kind = PEAK_CTX;
		device = BPF_CORE_READ(context, device);
	} else if (bpf_core_type_exists(struct rdma_id_private)) {
		struct rdma_id_private *id = CONTAINER(entry, struct rdma_id_private, res);

		change.kind = PEAK_CM_ID;
		device = BPF_CORE_READ(id, id.device);
	} else {
		count_lost();
		return 0;
	}
	/* If the kernel skipped this program as the last one here went, its anchor is left. */
	if (!is_going)
		bpf_map_delete_elem(&anchors, &entry);
	return apply(&change, entry, device);
}

static __always_inline void on_tracking(struct rdma_restrack_entry *entry, __u64, struct note *)
{
	count_tracked(entry, false);
}
ENTRY_TWINS(tracking)

static __always_inline void on_untracking(struct rdma_restrack_entry *entry, __u64, struct note *)
{
	count_tracked(entry, true);
}
ENTRY_TWINS(untracking)

SEC("raw_tp/cgroup_rmdir") int cgroup_removed(struct cgroup **arguments)
{
	struct cgroup *cgroup = arguments[0];
	__u64 id = id_of(cgroup);
	struct place *place = bpf_map_lookup_elem(&places, &id);

	if (place && place->address == (__u64)cgroup) {
		place->removed = bpf_ktime_get_ns();
		state.last_busy_round = state.round;
	}
	return 0;
}
