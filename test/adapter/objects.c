// SPDX-License-Identifier: GPL-2.0-only
/* Verbs objects that exist only to be listed, with driver and raw attributes. */
#include <linux/delay.h>
#include <linux/module.h>
#include <rdma/rdma_netlink.h>
#include <rdma/uverbs_ioctl.h>

#include "adapter.h"

static unsigned int query_delay_us;
module_param(query_delay_us, uint, 0644);
MODULE_PARM_DESC(query_delay_us, "How long the firmware takes to describe a QP");

static int broken = -1;
module_param(broken, int, 0644);
MODULE_PARM_DESC(broken, "The number of a device whose QP queries fail with EIO");

static bool rereg_replaces;
module_param(rereg_replaces, bool, 0644);
MODULE_PARM_DESC(rereg_replaces, "Answer a re-registration with a new MR, as mlx5 may");

static int alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	return 0;
}

static void release_ucontext(struct ib_ucontext *context)
{
}

static int accept_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
		     struct uverbs_attr_bundle *attrs)
{
	cq->cqe = attr->cqe;
	return 0;
}

static int destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	return 0;
}

static int create_srq(struct ib_srq *srq, struct ib_srq_init_attr *attr, struct ib_udata *udata)
{
	return 0;
}

static int destroy_srq(struct ib_srq *srq, struct ib_udata *udata)
{
	return 0;
}

static int create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct adapter *adapter = to_adapter(qp->device);

	guard(mutex)(&adapter->lock);
	return min(0, xa_alloc_cyclic(&adapter->qps, &qp->qp_num, to_adapter_qp(qp),
				      XA_LIMIT(100, 0xffffff), &adapter->next_qpn, GFP_KERNEL));
}

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	if (mask & IB_QP_STATE)
		WRITE_ONCE(to_adapter_qp(qp)->state, attr->qp_state);
	return 0;
}

static int query_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init_attr)
{
	if (to_adapter(qp->device)->number == READ_ONCE(broken))
		return -EIO;
	if (query_delay_us)
		fsleep(query_delay_us);
	*attr = (struct ib_qp_attr){
		.qp_state = READ_ONCE(to_adapter_qp(qp)->state),
		.port_num = qp->port,
		.dest_qp_num = qp->qp_num + 1000,
		.rq_psn = 0x123456,
		.sq_psn = 0xabcdef,
		.path_mig_state = IB_MIG_ARMED,
	};
	*init_attr = (struct ib_qp_init_attr){ .qp_type = qp->qp_type };
	return 0;
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	struct adapter *adapter = to_adapter(qp->device);

	guard(mutex)(&adapter->lock);
	xa_erase(&adapter->qps, qp->qp_num);
	return 0;
}

/* It pins nothing, so a region can have any length. */
static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 struct ib_udata *udata)
{
	struct ib_mr *mr = kzalloc(sizeof(*mr), GFP_KERNEL);

	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->lkey = 0x1000 + atomic_inc_return(&to_adapter(pd->device)->last_key);
	mr->rkey = mr->lkey | 0x80000000;
	return mr;
}

/* The descriptor is not looked at. */
static struct ib_mr *reg_dmabuf_mr(struct ib_pd *pd, u64 offset, u64 length, u64 iova, int fd,
				   int access, struct uverbs_attr_bundle *attrs)
{
	return reg_user_mr(pd, offset, length, iova, access, NULL);
}

/* An odd length is refused, for tests that need a failure. */
static struct ib_mr *rereg_user_mr(struct ib_mr *mr, int flags, u64 start, u64 length, u64 iova,
				   int access, struct ib_pd *pd, struct ib_udata *udata)
{
	if (length % 2)
		return ERR_PTR(-EINVAL);
	return READ_ONCE(rereg_replaces) ? reg_user_mr(pd, start, length, iova, access, udata) :
					   NULL;
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	kfree(mr);
	return 0;
}

static struct ib_flow *create_flow(struct ib_qp *qp, struct ib_flow_attr *attr,
				   struct ib_udata *udata)
{
	return kzalloc(sizeof(struct ib_flow), GFP_KERNEL) ?: ERR_PTR(-ENOMEM);
}

static int destroy_flow(struct ib_flow *flow)
{
	kfree(flow);
	return 0;
}

/* The core has no helper for signed values. */
static int put_driver_s32(struct sk_buff *msg, const char *name, s32 value)
{
	return nla_put_string(msg, RDMA_NLDEV_ATTR_DRIVER_STRING, name) ||
	       nla_put_s32(msg, RDMA_NLDEV_ATTR_DRIVER_S32, value);
}

/* One value of each type, and enough of them to need a second line. */
static int put_driver_attributes(struct sk_buff *msg, const char *kind)
{
	struct nlattr *nest = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_DRIVER);

	if (!nest)
		return -EMSGSIZE;
	if (rdma_nl_put_driver_string(msg, "kind", kind) ||
	    rdma_nl_put_driver_u32(msg, "depth", 128) ||
	    rdma_nl_put_driver_u32_hex(msg, "flags", 0x2a) || put_driver_s32(msg, "offset", -5) ||
	    rdma_nl_put_driver_u64(msg, "doorbells", 5000000000) ||
	    rdma_nl_put_driver_u64_hex(msg, "address", 0x7f0012345000) ||
	    rdma_nl_put_driver_u32(msg, "mask", U32_MAX)) {
		nla_nest_cancel(msg, nest);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, nest);
	return 0;
}

/* Run together in decimal, these bytes could be read in several ways. */
static int put_raw(struct sk_buff *msg, u32 id)
{
	const u8 context[] = { 1, 11, 111, 0, 255, id & 0xff };

	return nla_put(msg, RDMA_NLDEV_ATTR_RES_RAW, sizeof(context), context);
}

static int fill_qp(struct sk_buff *msg, struct ib_qp *qp)
{
	if (qp->qp_type == IB_QPT_DRIVER && nla_put_string(msg, RDMA_NLDEV_ATTR_RES_SUBTYPE, "DCI"))
		return -EMSGSIZE;
	return put_driver_attributes(msg, "qp");
}

static int fill_cq(struct sk_buff *msg, struct ib_cq *cq)
{
	return put_driver_attributes(msg, "cq");
}

static int fill_mr(struct sk_buff *msg, struct ib_mr *mr)
{
	return put_driver_attributes(msg, "mr");
}

static int fill_srq(struct sk_buff *msg, struct ib_srq *srq)
{
	return put_driver_attributes(msg, "srq");
}

static int fill_qp_raw(struct sk_buff *msg, struct ib_qp *qp)
{
	return put_raw(msg, qp->qp_num);
}

static int fill_cq_raw(struct sk_buff *msg, struct ib_cq *cq)
{
	return put_raw(msg, cq->res.id);
}

static int fill_mr_raw(struct sk_buff *msg, struct ib_mr *mr)
{
	return put_raw(msg, mr->res.id);
}

static int fill_srq_raw(struct sk_buff *msg, struct ib_srq *srq)
{
	return put_raw(msg, srq->res.id);
}

const struct ib_device_ops adapter_object_ops = {
	.alloc_ucontext = alloc_ucontext,
	.dealloc_ucontext = release_ucontext,
	/* Without this a device cannot change network namespace. */
	.disassociate_ucontext = release_ucontext,
	.alloc_pd = accept_pd,
	.dealloc_pd = accept_pd,
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.create_srq = create_srq,
	.destroy_srq = destroy_srq,
	.create_qp = create_qp,
	.modify_qp = modify_qp,
	.query_qp = query_qp,
	.destroy_qp = destroy_qp,
	.reg_user_mr = reg_user_mr,
	.reg_user_mr_dmabuf = reg_dmabuf_mr,
	.rereg_user_mr = rereg_user_mr,
	.dereg_mr = dereg_mr,
	.create_flow = create_flow,
	.destroy_flow = destroy_flow,

	.fill_res_qp_entry = fill_qp,
	.fill_res_cq_entry = fill_cq,
	.fill_res_mr_entry = fill_mr,
	.fill_res_srq_entry = fill_srq,
	.fill_res_qp_entry_raw = fill_qp_raw,
	.fill_res_cq_entry_raw = fill_cq_raw,
	.fill_res_mr_entry_raw = fill_mr_raw,
	.fill_res_srq_entry_raw = fill_srq_raw,

	.size_ib_ucontext = sizeof(struct ib_ucontext),
	.size_ib_pd = sizeof(struct ib_pd),
	.size_ib_cq = sizeof(struct ib_cq),
	.size_ib_srq = sizeof(struct ib_srq),
	INIT_RDMA_OBJ_SIZE(ib_qp, adapter_qp, ib),
};
