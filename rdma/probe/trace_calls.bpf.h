/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The calls that applications make to the verbs and CM devices. The way in only notes the time.
 * Arguments are read on the way out, from the caller's memory, and only if the call is wanted.
 *
 * While a thread is preempted inside a program, the kernel skips that program for every other
 * thread on its CPU. So the busy ways out have two programs, of which the first to run takes the
 * call; and a call that none has taken is counted as lost when its thread makes the next. The
 * kprobes of twins.bpf.h would slow every call down, and cannot await the many calls that sleep.
 */
#ifndef RDMA_PROBE_TRACE_CALLS_BPF_H
#define RDMA_PROBE_TRACE_CALLS_BPF_H

#include <linux/errno.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#include "probe/trace_sighting.bpf.h"

#define ATTRS_SCANNED 64
#define FIRST_TAKER 1
#define SECOND_TAKER 2
#define FD_WORDS_MAX (1 << 14)

struct ib_uverbs_device {
	struct ib_device *ib_dev;
} KERNEL_TYPE;

/* The one that a thread is in. */
struct call {
	__u64 start; /* 0 once it has been taken */
	__u32 taker; /* which of two programs took it, until the other has seen that */
	struct evidence evidence;
	bool is_evidence_old; /* a call that has ended left it; the way in may be skipped */
	struct ib_device *closed;
	/* Of an ioctl, by id. */
	struct ib_uverbs_attr attrs[METHOD_ATTRS];
	__u32 attrs_given;
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct call);
} calls SEC(".maps");

static __always_inline struct call *own_call(__u64 flags)
{
	return bpf_task_storage_get(&calls, bpf_get_current_task_btf(), NULL, flags);
}

static __always_inline void forget_evidence(struct call *call)
{
	__builtin_memset(&call->evidence, 0, __builtin_offsetof(struct evidence, gid));
	call->is_evidence_old = false;
}

static __always_inline struct evidence *fresh_evidence(struct call *call)
{
	if (call->is_evidence_old)
		forget_evidence(call);
	return &call->evidence;
}

/*
 * Any process can bring this about, with a bad address, so a ring that jobs share names the owner.
 * No page can be faulted in here, so even memory that the call has just used may be unreadable.
 * Global, so that it is verified once.
 */
__noinline int lose_call(void)
{
	const struct trace_rule any = { .is_wanted = true, .is_failure = true };
	struct sighting *seen;

	if (!state.settings.shared_ring_bytes) {
		if (is_followed(current_task()))
			count_lost();
		return 0;
	}
	seen = begin_sighting(&(struct occurrence){ &any, .task = current_task() });
	if (seen)
		submit_as_lost(seen);
	return 0;
}

static __always_inline struct call *enter_call(void)
{
	struct call *call = state.is_on ? own_call(BPF_LOCAL_STORAGE_GET_F_CREATE) : NULL;

	if (!call)
		return NULL;
	if (call->start)
		lose_call();
	forget_evidence(call);
	call->taker = 0;
	call->start = bpf_ktime_get_ns();
	return call;
}

/* Gives NULL unless a call with this result may be wanted, and then starts to fill in @what. */
static __always_inline struct call *leave_call(long result, struct occurrence *what, __u32 taker)
{
	struct call *call = own_call(BPF_LOCAL_STORAGE_GET_F_CREATE);
	__u64 start;

	if (!call) {
		if (taker == FIRST_TAKER)
			count_lost();
		return NULL;
	}
	if (call->taker && call->taker != taker) {
		call->taker = 0;
		return NULL;
	}
	start = call->start;
	call->taker = taker;
	call->start = 0;
	what->limiter = fresh_evidence(call)->cgroup;
	call->is_evidence_old = true;
	if (result >= 0 && state.settings.only_failed)
		return NULL;
	what->has_failed = result < 0;
	what->duration = start ? bpf_ktime_get_ns() - start : 0;
	if (!is_outcome_wanted(what->has_failed, what->duration))
		return NULL;
	what->task = current_task();
	return call;
}

static __always_inline struct ib_uverbs_file *verbs_file(__u64 file_address)
{
	struct file *file = (void *)file_address;

	return BPF_CORE_READ(file, private_data);
}

static __always_inline struct ib_device *device_of(struct ib_uverbs_file *file)
{
	return BPF_CORE_READ(file, device, ib_dev);
}

static __always_inline void read_abilities(struct ib_device *device, struct abilities *to)
{
	to->max_mr_size = BPF_CORE_READ(device, attrs.max_mr_size);
	/* EFA gives the lesser of two maxima, and lets the other queue exceed it. */
	if (BPF_CORE_READ(device, ops.driver_id) != RDMA_DRIVER_EFA)
		to->max_qp_wr = BPF_CORE_READ(device, attrs.max_qp_wr);
	to->max_send_sge = BPF_CORE_READ(device, attrs.max_send_sge);
	to->max_recv_sge = BPF_CORE_READ(device, attrs.max_recv_sge);
	to->max_cqe = BPF_CORE_READ(device, attrs.max_cqe);
	to->max_srq_wr = BPF_CORE_READ(device, attrs.max_srq_wr);
	to->max_srq_sge = BPF_CORE_READ(device, attrs.max_srq_sge);
	to->max_qp_rd_atom = BPF_CORE_READ(device, attrs.max_qp_rd_atom);
	to->max_qp_init_rd_atom = BPF_CORE_READ(device, attrs.max_qp_init_rd_atom);
	to->lacks_dmabuf = !BPF_CORE_READ(device, ops.reg_user_mr_dmabuf);
}

struct file_count {
	struct evidence *evidence;
	unsigned long *open;
};

static long count_open_files(__u32 index, struct file_count *count)
{
	__u64 word = read_word(count->open + index);
	__u64 left = count->evidence->max - index * 64ULL;

	count->evidence->used += __builtin_popcountll(left < 64 ? word << (64 - left) : word);
	return 0;
}

/* How many of the descriptors below the limit are taken. */
static __always_inline void examine_file_table(struct evidence *evidence)
{
	struct task_struct *task = current_task();
	struct fdtable *files = BPF_CORE_READ(task, files, fdt);
	struct file_count count = { evidence, BPF_CORE_READ(files, open_fds) };
	__u64 limit = BPF_CORE_READ(task, signal, rlim[RLIMIT_NOFILE].rlim_cur);

	if (limit > BPF_CORE_READ(files, max_fds) || limit > FD_WORDS_MAX * 64)
		return;
	evidence->refuser = REFUSER_FILE_TABLE;
	evidence->used = 0;
	evidence->max = limit;
	evidence->hard_max = BPF_CORE_READ(task, signal, rlim[RLIMIT_NOFILE].rlim_max);
	bpf_loop((limit + 63) / 64, count_open_files, &count, 0);
}

static __always_inline struct sighting *begin_call_sighting(const struct occurrence *what,
							    const struct call *call, long result)
{
	struct sighting *seen = begin_sighting(what);

	if (!seen)
		return NULL;
	seen->evidence = call->evidence;
	if (result >= 0)
		return seen;
	seen->status = result;
	if (what->device)
		read_abilities(what->device, &seen->abilities);
	if (result == -EMFILE)
		examine_file_table(&seen->evidence);
	return seen;
}

/* The first @wanted of the @given bytes at @from, if there is @room for them. */
static __always_inline bool copy_from_caller(void *to, __u64 room, __u64 wanted, __u64 from,
					     __u64 given)
{
	__u64 size = given < wanted ? given : wanted;

	/* Or the compiler checks another register than the one that it passes. */
	__asm__ volatile("" : "+r"(size));
	return size <= room && !bpf_probe_read_user(to, size, (void *)from);
}

static __always_inline void copy_request(struct sighting *seen, const struct trace_rule *rule,
					 __u64 from, __u64 given)
{
	if (!copy_from_caller(seen->call.request, REQUEST_SIZE, rule->request_size, from, given))
		seen->lacks_arguments = true;
}

static __always_inline void copy_response(struct sighting *seen, const struct trace_rule *rule,
					  __u64 from, __u64 given)
{
	if (!copy_from_caller(seen->call.response, RESPONSE_SIZE, rule->response_size, from, given))
		seen->lacks_arguments |= !seen->has_failed;
}

/*
 * Soft RoCE and soft iWARP are told of new work by an empty post, so this is their data path, and
 * too hot for a look at the caller's memory. The few other commands of that size go without a way
 * in.
 */
static __always_inline bool has_doorbell_size(void *context)
{
	return argument(context, 2) ==
	       sizeof(struct ib_uverbs_cmd_hdr) + sizeof(struct ib_uverbs_post_send);
}

static __always_inline bool is_doorbell(void *context)
{
	__u32 command = 0;

	bpf_probe_read_user(&command, sizeof(command), (void *)argument(context, 1));
	return command == IB_USER_VERBS_CMD_POST_SEND;
}

SEC("fentry") int write_begins(void *context)
{
	if (!has_doorbell_size(context))
		enter_call();
	return 0;
}

SEC("fexit") int write_ends(void *context)
{
	struct {
		struct ib_uverbs_cmd_hdr plain;
		__u64 response; /* starts both the extended header and a plain request */
	} header;
	__u64 buffer = argument(context, 1), skipped = sizeof(header.plain);
	long result = returned(context);
	struct occurrence what = {};
	struct sighting *seen;
	struct call *call;

	if (has_doorbell_size(context) &&
	    ((result >= 0 && state.settings.only_failed) || is_doorbell(context)))
		return 0;
	call = leave_call(result, &what, FIRST_TAKER);
	if (!call)
		return 0;
	if (bpf_probe_read_user(&header.plain, sizeof(header.plain), (void *)buffer)) {
		lose_call();
		return 0;
	}
	what.code = header.plain.command;
	what.rule = look_up(KEY_WRITE, what.code);
	what.device = device_of(verbs_file(argument(context, 0)));
	seen = what.rule ? begin_call_sighting(&what, call, result) : NULL;
	if (!seen)
		return 0;
	bpf_probe_read_user(&header.response, sizeof(header.response), (void *)buffer + skipped);
	if (what.code & IB_USER_VERBS_CMD_FLAG_EXTENDED)
		skipped += sizeof(struct ib_uverbs_ex_cmd_hdr);
	copy_request(seen, what.rule, buffer + skipped, argument(context, 2) - skipped);
	copy_response(seen, what.rule, header.response, RESPONSE_SIZE);
	bpf_ringbuf_submit(seen, 0);
	return 0;
}

SEC("fentry") int ioctl_begins([[maybe_unused]] void *context)
{
	enter_call();
	return 0;
}

struct attr_scan {
	struct call *call;
	struct ib_uverbs_attr *given;
	bool has_failed;
};

static long take_attr(__u32 index, struct attr_scan *scan)
{
	struct ib_uverbs_attr attr;
	__u64 id;

	if (bpf_probe_read_user(&attr, sizeof(attr), scan->given + index)) {
		scan->has_failed = true;
		return 1;
	}
	id = attr.attr_id;
	if (id < METHOD_ATTRS) {
		scan->call->attrs[id] = attr;
		scan->call->attrs_given |= 1 << id;
	}
	return 0;
}

static __always_inline void find_rule(struct occurrence *what, const struct call *call,
				      const struct ib_uverbs_ioctl_hdr *header)
{
	bool is_drivers = (header->object_id | header->method_id) & UVERBS_ID_NS_MASK;

	if (header->object_id == UVERBS_OBJECT_DEVICE &&
	    header->method_id == UVERBS_METHOD_INVOKE_WRITE) {
		what->code = (__u32)call->attrs[UVERBS_ATTR_WRITE_CMD].data;
		what->rule = look_up(KEY_WRITE, what->code);
		return;
	}
	what->code = METHOD_CODE(is_drivers ? header->driver_id : 0, header->object_id,
				 header->method_id);
	what->rule = look_up(KEY_METHOD, what->code);
	/* The device's other methods are all queries. */
	if (!what->rule && header->object_id != UVERBS_OBJECT_DEVICE)
		what->rule = look_up(KEY_OTHER, OTHER_METHOD);
}

static __always_inline int take_ioctl(void *context, __u32 taker)
{
	struct ib_uverbs_ioctl_hdr header, *given = (void *)argument(context, 2);
	const struct ib_uverbs_attr *request, *response;
	long result = returned(context);
	struct occurrence what = {};
	struct call *call = leave_call(result, &what, taker);
	struct attr_scan scan = { call, .given = given->attrs };
	struct sighting *seen;

	if (!call || (__u32)argument(context, 1) != RDMA_VERBS_IOCTL)
		return 0;
	if (bpf_probe_read_user(&header, sizeof(header), given)) {
		lose_call();
		return 0;
	}
	__builtin_memset(call->attrs, 0, sizeof(call->attrs));
	call->attrs_given = 0;
	bpf_loop(header.num_attrs < ATTRS_SCANNED ? header.num_attrs : ATTRS_SCANNED, take_attr,
		 &scan, 0);
	if (scan.has_failed) {
		lose_call();
		return 0;
	}
	find_rule(&what, call, &header);
	what.device = device_of(verbs_file(argument(context, 0)));
	seen = what.rule ? begin_call_sighting(&what, call, result) : NULL;
	if (!seen)
		return 0;
	for (int id = 0; id < METHOD_ATTRS; id++)
		seen->call.attrs[id] = call->attrs[id].data;
	seen->call.attrs_given = call->attrs_given;
	/* A request of a word or less would be inline, but no rule asks for one so short. */
	request = &call->attrs[what.rule->request_attr % METHOD_ATTRS];
	response = &call->attrs[what.rule->response_attr % METHOD_ATTRS];
	copy_request(seen, what.rule, request->data, request->len);
	copy_response(seen, what.rule, response->data, response->len);
	bpf_ringbuf_submit(seen, 0);
	return 0;
}

SEC("fexit") int ioctl_ends(void *context)
{
	return take_ioctl(context, FIRST_TAKER);
}

SEC("fexit") int ioctl_ends_too(void *context)
{
	return take_ioctl(context, SECOND_TAKER);
}

/* The file is freed by the time that the call ends. */
SEC("fentry") int close_begins(void *context)
{
	struct ib_uverbs_file *file = verbs_file(argument(context, 1));
	struct call *call = enter_call();

	if (call)
		call->closed = BPF_CORE_READ(file, ucontext) ? device_of(file) : NULL;
	return 0;
}

SEC("fexit") int close_ends([[maybe_unused]] void *context)
{
	struct occurrence what = { .rule = look_up(KEY_OTHER, OTHER_CLOSE) };
	struct call *call = leave_call(0, &what, FIRST_TAKER);
	struct sighting *seen;

	if (!call || !call->closed)
		return 0;
	what.device = call->closed;
	call->closed = NULL;
	seen = begin_sighting(&what);
	if (seen)
		bpf_ringbuf_submit(seen, 0);
	return 0;
}

SEC("fentry") int cm_write_begins([[maybe_unused]] void *context)
{
	enter_call();
	return 0;
}

static __always_inline int take_cm_write(void *context, __u32 taker)
{
	/* A struct rdma_ucm_cmd_hdr, whose header does not build for BPF. */
	struct {
		__u32 command;
		__u16 in, out;
	} header;
	__u64 buffer = argument(context, 1);
	long result = returned(context);
	struct occurrence what = {};
	struct call *call = leave_call(result, &what, taker);
	struct sighting *seen;

	if (!call)
		return 0;
	if (bpf_probe_read_user(&header, sizeof(header), (void *)buffer)) {
		lose_call();
		return 0;
	}
	what.code = header.command;
	what.rule = look_up(KEY_CM_CALL, what.code);
	seen = what.rule ? begin_call_sighting(&what, call, result) : NULL;
	if (!seen)
		return 0;
	copy_request(seen, what.rule, buffer + sizeof(header), header.in);
	bpf_ringbuf_submit(seen, 0);
	return 0;
}

SEC("fexit") int cm_write_ends(void *context)
{
	return take_cm_write(context, FIRST_TAKER);
}

SEC("fexit") int cm_write_ends_too(void *context)
{
	return take_cm_write(context, SECOND_TAKER);
}

#endif
