// SPDX-License-Identifier: GPL-2.0-only
/* Verbs objects that exist only to be listed and charged. */
#include <rdma/uverbs_ioctl.h>

#include "adapter.h"

/* A real provider brings a request of its own, and could not drive this device. */
static int alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	return udata->inlen || udata->outlen ? -EOPNOTSUPP : 0;
}

static void release_ucontext(struct ib_ucontext *context)
{
}

static int accept_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr, CQ_CALLER)
{
	cq->cqe = attr->cqe;
	return 0;
}

static int destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	return 0;
}

/* It pins nothing, so a region can have any length. */
struct ib_mr *adapter_new_mr(struct ib_pd *pd, u64 start, u64 length, int access)
{
	struct adapter_mr *mr = kzalloc(sizeof(*mr), GFP_KERNEL);

	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->start = start;
	mr->length = length;
	mr->access = access;
	mr->ib.lkey = 0x1000 + atomic_inc_return(&to_adapter(pd->device)->last_key);
	mr->ib.rkey = mr->ib.lkey | 0x80000000;
	return &mr->ib;
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, MR_ACCESS,
				 struct ib_udata *udata)
{
	return adapter_new_mr(pd, start, length, access);
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	kfree(to_adapter_mr(mr));
	return 0;
}

const struct ib_device_ops object_ops = {
	.alloc_ucontext = alloc_ucontext,
	.dealloc_ucontext = release_ucontext,
	/* Without this a device cannot change network namespace. */
	.disassociate_ucontext = release_ucontext,
	.alloc_pd = accept_pd,
	.dealloc_pd = accept_pd,
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,

	.size_ib_ucontext = sizeof(struct ib_ucontext),
	.size_ib_pd = sizeof(struct ib_pd),
	.size_ib_cq = sizeof(struct ib_cq),
};

static int create_srq(struct ib_srq *srq, struct ib_srq_init_attr *attr, struct ib_udata *udata)
{
	return 0;
}

static int destroy_srq(struct ib_srq *srq, struct ib_udata *udata)
{
	return 0;
}

const struct ib_device_ops srq_ops = {
	.create_srq = create_srq,
	.destroy_srq = destroy_srq,
	.size_ib_srq = sizeof(struct ib_srq),
};

/* Firmware's bytes are opaque. Run together in decimal, these could be read in several ways. */
int put_raw_context(struct sk_buff *msg, u32 id)
{
	const u8 context[] = { 1, 11, 111, 0, 255, id & 0xff };

	return nla_put(msg, RDMA_NLDEV_ATTR_RES_RAW, sizeof(context), context);
}

static int fill_qp_raw(struct sk_buff *msg, struct ib_qp *qp)
{
	return put_raw_context(msg, qp->qp_num);
}

static int fill_cq_raw(struct sk_buff *msg, struct ib_cq *cq)
{
	return put_raw_context(msg, cq->res.id);
}

static int fill_mr_raw(struct sk_buff *msg, struct ib_mr *mr)
{
	return put_raw_context(msg, mr->res.id);
}

const struct ib_device_ops raw_context_ops = {
	.fill_res_qp_entry_raw = fill_qp_raw,
	.fill_res_cq_entry_raw = fill_cq_raw,
	.fill_res_mr_entry_raw = fill_mr_raw,
};
