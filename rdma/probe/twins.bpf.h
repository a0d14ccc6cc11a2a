/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The hooks of peaks.bpf.c, which see each call once, however the kernel preempts.
 *
 * While a thread is preempted inside an fentry or fexit program, the kernel skips that program for
 * every other thread on its CPU, for whole time slices. A kprobe is never preempted, but has gaps
 * of its own: some kernels have none, it is skipped while a system call works on a BPF map, and it
 * can await only so many returns. So a function gets both, and a note of the thread's tells the
 * second whether the first has run. That rules out a function that interrupts call.
 *
 * The calls that neither saw are the kernel's count of skipped fentry and fexit runs, less
 * state.made_up.
 */
#ifndef RDMA_PROBE_TWINS_BPF_H
#define RDMA_PROBE_TWINS_BPF_H

#include "probe/hook.bpf.h"
#include "probe/peaks_state.h"
#include "probe/registers.bpf.h"

struct peaks_state state SHARED;

struct note {
	/* The call that a kprobe took last. It stays if the twin is skipped. */
	void *first_argument;
	__u32 hook;
	/* For a function that has twins at its return too. */
	bool awaits_return;
	void *kept;
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct note);
} notes SEC(".maps");

/* 1, which also ends a loop. */
static __always_inline long count_lost(void)
{
	__sync_fetch_and_add(&state.lost, 1);
	return 1;
}

static __always_inline struct note *own_note(bool is_kprobe)
{
	struct note *note;

	if (!state.is_on)
		return NULL;
	note = bpf_task_storage_get(&notes, bpf_get_current_task_btf(), NULL,
				    BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (!note && !is_kprobe)
		count_lost();
	return note;
}

/* The kprobe is first, and makes up for its twin in advance, so no call looks lost meanwhile. */
static __always_inline struct note *take_entry(__u32 hook, void *first_argument, bool is_kprobe)
{
	struct note *note = own_note(is_kprobe);
	bool was_taken;

	if (!note)
		return NULL;
	if (is_kprobe) {
		note->first_argument = first_argument;
		note->hook = hook;
		__sync_fetch_and_add(&state.made_up, 1);
		return note;
	}
	was_taken = note->hook == hook && note->first_argument == first_argument;
	note->hook = 0;
	if (!was_taken)
		return note;
	__sync_fetch_and_add(&state.made_up, -1);
	return NULL;
}

/* Here the kprobe is second. */
static __always_inline struct note *take_return(bool is_kprobe)
{
	struct note *note = own_note(is_kprobe);

	if (!note || !note->awaits_return)
		return NULL;
	note->awaits_return = false;
	if (is_kprobe)
		__sync_fetch_and_add(&state.made_up, 1);
	return note;
}

/* Programs NAME and NAME_twin, of which one calls on_NAME(first argument, second, note). */
#define ENTRY_TWINS(name)                                                          \
	SEC("fentry") int name(void *context)                                      \
	{                                                                          \
		void *first = (void *)argument(context, 0);                        \
		struct note *note = take_entry(__LINE__, first, false);            \
                                                                                   \
		if (note)                                                          \
			on_##name(first, argument(context, 1), note);              \
		return 0;                                                          \
	}                                                                          \
	SEC("kprobe") int name##_twin(void *registers)                             \
	{                                                                          \
		void *first = ARGUMENT(registers, di, 0);                          \
		struct note *note = take_entry(__LINE__, first, true);             \
                                                                                   \
		if (note)                                                          \
			on_##name(first, (__u64)ARGUMENT(registers, si, 1), note); \
		return 0;                                                          \
	}

/* Likewise on_NAME(result, note), if the way in has set note->awaits_return. */
#define RETURN_TWINS(name)                                                  \
	SEC("fexit") int name(void *context)                                \
	{                                                                   \
		struct note *note = take_return(false);                     \
                                                                            \
		if (note)                                                   \
			on_##name(returned(context), note);                 \
		return 0;                                                   \
	}                                                                   \
	SEC("kretprobe") int name##_twin(void *registers)                   \
	{                                                                   \
		struct note *note = take_return(true);                      \
                                                                            \
		if (note)                                                   \
			on_##name((__u64)ARGUMENT(registers, ax, 0), note); \
		return 0;                                                   \
	}

#endif
