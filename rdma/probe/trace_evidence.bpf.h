/* SPDX-License-Identifier: GPL-2.0-only */
/* The core's functions that can refuse a call. Each notes what it saw in the thread's call. */
#ifndef RDMA_PROBE_TRACE_EVIDENCE_BPF_H
#define RDMA_PROBE_TRACE_EVIDENCE_BPF_H

#include "probe/trace_calls.bpf.h"

#define MAX_ERRNO 4095
#define MAPPINGS_SCANNED 1024
#define POOLS_SCANNED 4096

#define VM_READ 0x1
#define VM_WRITE 0x2
#define VM_PFNMAP 0x400
#define VM_IO 0x4000

#define ACCESS_WRITES                                                   \
	(IB_UVERBS_ACCESS_LOCAL_WRITE | IB_UVERBS_ACCESS_REMOTE_WRITE | \
	 IB_UVERBS_ACCESS_REMOTE_ATOMIC | IB_UVERBS_ACCESS_MW_BIND)

/* From enum rdmacg_resource_type, as our patches extend it. */
enum {
	KEY_HCA_HANDLE,
	KEY_HCA_OBJECT,
	KEY_UCTX,
	KEY_MR_MEM = 11
};

struct rdma_cgroup {
	struct cgroup_subsys_state css;
	struct list_head rpools;
} KERNEL_TYPE;

/* Our patches widen these, and add the last. */
struct rdmacg_resource {
	int max, usage;
	__u64 reserved;
} KERNEL_TYPE;

struct rdmacg_resource_pool {
	void *device;
	struct rdmacg_resource resources[1];
	struct list_head cg_node;
} KERNEL_TYPE;

struct vm_area_struct {
	unsigned long vm_end, vm_flags;
} KERNEL_TYPE;

typedef struct {
	void *net;
} KERNEL_TYPE possible_net_t;

struct net_device {
	possible_net_t nd_net;
} KERNEL_TYPE;

struct ib_gid_attr {
	struct net_device *ndev;
	struct ib_device *device;
	union ib_gid gid;
	__u16 index;
	__u32 port_num;
} KERNEL_TYPE;

/* NULL in a thread that has never made a call. */
static __always_inline struct evidence *own_evidence(void)
{
	struct call *call = own_call(0);

	return call ? fresh_evidence(call) : NULL;
}

static __always_inline struct evidence *refusal(enum refuser refuser, int error)
{
	struct evidence *evidence = own_evidence();

	if (evidence) {
		evidence->refuser = refuser;
		evidence->error = error;
	}
	return evidence;
}

static __always_inline int error_in(__u64 pointer)
{
	return pointer >= (__u64)-MAX_ERRNO ? (int)pointer : 0;
}

static __always_inline void note_qp(struct evidence *evidence, struct ib_qp *qp)
{
	evidence->has_qp = true;
	evidence->lqpn = BPF_CORE_READ(qp, qp_num);
	evidence->qp_type = BPF_CORE_READ(qp, qp_type);
}

/* A request has only the QP's handle. */
static __always_inline int note_qp_argument(void *context)
{
	struct evidence *evidence = own_evidence();

	if (evidence)
		note_qp(evidence, (void *)argument(context, 0));
	return 0;
}

SEC("fentry") int modifying_qp(void *context)
{
	return note_qp_argument(context);
}

SEC("fentry") int destroying_qp(void *context)
{
	return note_qp_argument(context);
}

SEC("fexit") int step_checked(void *context)
{
	struct evidence *evidence = own_evidence();

	if (!evidence)
		return 0;
	evidence->has_step = true;
	evidence->from_state = argument(context, 0);
	evidence->to_state = argument(context, 1);
	if (!(__u8)returned(context))
		evidence->refuser = REFUSER_STATE_TABLE;
	return 0;
}

struct pool_search {
	struct evidence *evidence;
	struct rdma_cgroup *cgroup;
	struct list_head *node;
	void *device;
	__u32 key;
};

static __always_inline bool is_full(struct pool_search *search, struct rdmacg_resource_pool *pool,
				    __u32 key)
{
	struct rdmacg_resource *resource =
		(void *)pool + bpf_core_field_offset(struct rdmacg_resource_pool, resources) +
		key * bpf_core_type_size(struct rdmacg_resource);
	struct rdma_cgroup *cgroup = search->cgroup;
	struct evidence *evidence = search->evidence;
	__u64 used = 0, max = 0;

	bpf_probe_read_kernel(&used, bpf_core_field_size(resource->usage), &resource->usage);
	bpf_probe_read_kernel(&max, bpf_core_field_size(resource->max), &resource->max);
	if (bpf_core_field_exists(resource->reserved))
		used += BPF_CORE_READ(resource, reserved);
	if (used + evidence->asked <= max)
		return false;
	evidence->refuser = REFUSER_CGROUP;
	evidence->cgroup = BPF_CORE_READ(cgroup, css.cgroup, kn, id);
	evidence->cgroup_key = key;
	evidence->used = used;
	evidence->max = max;
	return true;
}

/* One step along a cgroup's pools, or up to its parent. Without the lock, it may go astray. */
static long search_pools([[maybe_unused]] __u32 round, struct pool_search *search)
{
	struct rdma_cgroup *cgroup = search->cgroup;
	struct list_head *previous = search->node, *node = BPF_CORE_READ(previous, next);
	struct rdmacg_resource_pool *pool = CONTAINER(node, struct rdmacg_resource_pool, cg_node);
	__u32 key = search->key;

	if (!node)
		return 1;
	search->node = node;
	if (node != &cgroup->rpools) {
		if (BPF_CORE_READ(pool, device) != search->device)
			return 0;
		if (is_full(search, pool, key))
			return 1;
		/* A kind of object also counts towards one of the two sums. */
		if (key >= KEY_UCTX && key < KEY_MR_MEM &&
		    is_full(search, pool, key == KEY_UCTX ? KEY_HCA_HANDLE : KEY_HCA_OBJECT))
			return 1;
	}
	cgroup = (void *)BPF_CORE_READ(cgroup, css.parent);
	search->cgroup = cgroup;
	search->node = &cgroup->rpools;
	return !cgroup;
}

/* Both functions have the device and the key as their second and third arguments. */
static __always_inline int find_full_pool(void *context, struct rdma_cgroup *cgroup, __u64 asked)
{
	struct pool_search search = { own_evidence(), cgroup, &cgroup->rpools,
				      (void *)argument(context, 1), argument(context, 2) };

	if (search.evidence) {
		search.evidence->asked = asked;
		bpf_loop(POOLS_SCANNED, search_pools, &search, 0);
	}
	return 0;
}

static __always_inline int examine_charge(void *context)
{
	if ((int)returned(context) != -EAGAIN)
		return 0;
	return find_full_pool(context, (void *)rdma_css_of(current_task()), 1);
}

SEC("fexit") int charged(void *context)
{
	return examine_charge(context);
}

/* In case the other is skipped, since the agent counts refusals. */
SEC("fexit") int charged_too(void *context)
{
	return examine_charge(context);
}

SEC("fexit") int bytes_reserved(void *context)
{
	if ((int)returned(context) != -EAGAIN)
		return 0;
	return find_full_pool(context, (void *)argument(context, 0), argument(context, 3));
}

struct mapping_search {
	struct evidence *evidence;
	__u64 end, needed_flags;
};

static long examine_mapping([[maybe_unused]] void *task, struct vm_area_struct *mapping,
			    struct mapping_search *search)
{
	__u64 flags = BPF_CORE_READ(mapping, vm_flags);
	struct evidence *evidence = search->evidence;

	if (flags & (VM_IO | VM_PFNMAP))
		evidence->mapping_fault = MAPPING_OF_DEVICE;
	else if (!(flags & (VM_READ | VM_WRITE)))
		evidence->mapping_fault = MAPPING_NO_ACCESS;
	else if (search->needed_flags & ~flags)
		evidence->mapping_fault = MAPPING_READ_ONLY;
	else
		evidence->address = BPF_CORE_READ(mapping, vm_end);
	return 0;
}

/* It stops with the address of the first fault, or if another thread is changing the mappings. */
static long search_mappings([[maybe_unused]] __u32 round, struct mapping_search *given)
{
	struct mapping_search search = *given;
	struct evidence *evidence = search.evidence;
	long err = bpf_find_vma(bpf_get_current_task_btf(), evidence->address, examine_mapping,
				&search, 0);

	if (err == -ENOENT)
		evidence->mapping_fault = MAPPING_ABSENT;
	return err || evidence->mapping_fault || evidence->address >= search.end;
}

static __always_inline int examine_pinning(void *context)
{
	struct task_struct *task = current_task();
	int error = error_in(returned(context));
	struct evidence *evidence = error ? refusal(REFUSER_PINNING, error) : NULL;
	struct cred *cred;

	if (!evidence)
		return 0;
	cred = BPF_CORE_READ(task, cred);
	evidence->address = argument(context, 1);
	evidence->asked = argument(context, 2);
	evidence->used = BPF_CORE_READ(task, mm, pinned_vm.counter);
	evidence->max = BPF_CORE_READ(task, signal, rlim[RLIMIT_MEMLOCK].rlim_cur);
	evidence->hard_max = BPF_CORE_READ(task, signal, rlim[RLIMIT_MEMLOCK].rlim_max);
	evidence->may_lock_all = may_lock_memory(cred) && !BPF_CORE_READ(cred, user_ns, level);
	evidence->mapping_fault = MAPPING_SOUND;
	if (error == -EFAULT)
		bpf_loop(MAPPINGS_SCANNED, search_mappings,
			 &(struct mapping_search){ evidence, evidence->address + evidence->asked,
						   argument(context, 3) & ACCESS_WRITES ? VM_WRITE :
											  0 },
			 0);
	return 0;
}

SEC("fexit") int pinned(void *context)
{
	return examine_pinning(context);
}

SEC("fexit") int pinned_or_lent(void *context)
{
	return examine_pinning(context);
}

/* Not in rdma_get_gid_attr(), which soft RoCE calls for each packet. */
SEC("fexit") int gid_looked_up(void *context)
{
	struct task_struct *task = current_task();
	struct rdma_ah_attr *path = (void *)argument(context, 1);
	struct ib_gid_attr *attr = BPF_CORE_READ(path, grh.sgid_attr);
	int error = returned(context);
	struct evidence *evidence = error ? refusal(REFUSER_GID_TABLE, error) : own_evidence();
	struct net_device *interface;

	if (!evidence || error || !attr || evidence->has_gid)
		return 0;
	interface = BPF_CORE_READ(attr, ndev);
	evidence->has_gid = !bpf_core_read(evidence->gid, sizeof(evidence->gid), &attr->gid);
	evidence->is_gid_foreign = interface && BPF_CORE_READ(interface, nd_net.net) !=
							BPF_CORE_READ(task, nsproxy, net_ns);
	return 0;
}

SEC("fexit") int peer_resolved(void *context)
{
	int error = returned(context);

	if (error)
		refusal(REFUSER_RESOLVER, error);
	return 0;
}

/* ENODATA means that the neighbour is being asked for. */
SEC("fexit") int route_looked_up(void *context)
{
	int error = returned(context);

	if (error && error != -ENODATA)
		refusal(REFUSER_RESOLVER, error);
	return 0;
}

#endif
