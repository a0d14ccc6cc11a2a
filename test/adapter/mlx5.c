// SPDX-License-Identifier: GPL-2.0-only
/* mlx5's objects. Follows restrack.c, mr.c and devx.c in drivers/infiniband/hw/mlx5/. */
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/uverbs_ioctl.h>

#include "mlx5.h"

#define UVERBS_MODULE_NAME test_adapter
#include <rdma/uverbs_named_ioctl.h>

#if SINCE(5, 12)
static bool rereg_replaces;
module_param(rereg_replaces, bool, 0644);
MODULE_PARM_DESC(rereg_replaces, "Answer a re-registration with a new MR, as mlx5 may");

/* The descriptor is not looked at. */
static struct ib_mr *reg_dmabuf_mr(struct ib_pd *pd, u64 offset, u64 length, u64 iova, int fd,
				   MR_ACCESS, DMABUF_CALLER)
{
	return adapter_new_mr(pd, offset, length, access);
}

/* An odd length is refused, for tests that need a failure. */
static struct ib_mr *rereg_user_mr(struct ib_mr *mr, int flags, u64 start, u64 length, u64 iova,
				   int access, struct ib_pd *pd, struct ib_udata *udata)
{
	if (length % 2)
		return ERR_PTR(-EINVAL);
	return READ_ONCE(rereg_replaces) ? adapter_new_mr(pd, start, length, access) : NULL;
}
#endif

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

static int fill_qp(struct sk_buff *msg, struct ib_qp *qp)
{
#if SINCE(6, 10)
	if (qp->qp_type == IB_QPT_DRIVER)
		return nla_put_string(msg, RDMA_NLDEV_ATTR_RES_SUBTYPE, "DCI") ?:
			       nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_TYPE, IB_QPT_DRIVER);
#endif
	return 0;
}

static int fill_mr(struct sk_buff *msg, struct ib_mr *mr)
{
	struct nlattr *nest;

	if (!(to_adapter_mr(mr)->access & IB_ACCESS_ON_DEMAND))
		return 0;
	nest = nla_nest_start(msg, RDMA_NLDEV_ATTR_DRIVER);
	if (!nest || rdma_nl_put_driver_string(msg, "odp", "explicit"))
		return -EMSGSIZE;
	nla_nest_end(msg, nest);
	return 0;
}

/* As if each page had been touched once. */
static int fill_mr_stats(struct sk_buff *msg, struct ib_mr *ibmr)
{
	const struct adapter_mr *mr = to_adapter_mr(ibmr);
	struct nlattr *nest;

	if (!(mr->access & IB_ACCESS_ON_DEMAND))
		return 0;
	nest = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	if (!nest || rdma_nl_stat_hwcounter_entry(msg, "page_faults", PFN_UP(mr->length)) ||
	    rdma_nl_stat_hwcounter_entry(msg, "page_invalidations", 0) ||
	    rdma_nl_stat_hwcounter_entry(msg, "page_prefetch", 0))
		return -EMSGSIZE;
	nla_nest_end(msg, nest);
	return 0;
}

static const struct ib_device_ops mlx5_ops = {
	.driver_id = RDMA_DRIVER_MLX5,
#if SINCE(5, 12)
	.reg_user_mr_dmabuf = reg_dmabuf_mr,
	.rereg_user_mr = rereg_user_mr,
#endif
	.create_flow = create_flow,
	.destroy_flow = destroy_flow,
	.fill_res_qp_entry = fill_qp,
	.fill_res_mr_entry = fill_mr,
	.fill_stat_mr_entry = fill_mr_stats,
};

/* A DEVX object is a handle that the core charges and no tracker knows. Ours takes no command. */
static int UVERBS_HANDLER(MLX5_IB_METHOD_DEVX_OBJ_CREATE)(struct uverbs_attr_bundle *attrs)
{
	struct ib_uobject *handle =
		uverbs_attr_get_uobject(attrs, MLX5_IB_ATTR_DEVX_OBJ_CREATE_HANDLE);

	/* The core takes the charge back only from a handle that has an object. */
	handle->object = handle;
	return 0;
}

static int destroy_devx_object(struct ib_uobject *object, enum rdma_remove_reason why,
			       struct uverbs_attr_bundle *attrs)
{
	return 0;
}

DECLARE_UVERBS_NAMED_METHOD(MLX5_IB_METHOD_DEVX_OBJ_CREATE,
			    UVERBS_ATTR_IDR(MLX5_IB_ATTR_DEVX_OBJ_CREATE_HANDLE,
					    MLX5_IB_OBJECT_DEVX_OBJ, UVERBS_ACCESS_NEW,
					    UA_MANDATORY));

DECLARE_UVERBS_NAMED_OBJECT(MLX5_IB_OBJECT_DEVX_OBJ, UVERBS_TYPE_ALLOC_IDR(destroy_devx_object),
			    &UVERBS_METHOD(MLX5_IB_METHOD_DEVX_OBJ_CREATE));

static const struct uapi_definition devx_definitions[] = {
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(MLX5_IB_OBJECT_DEVX_OBJ),
	{},
};

static int query_device(struct ib_device *device, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	attr->device_cap_flags = IB_DEVICE_BAD_PKEY_CNTR | IB_DEVICE_SYS_IMAGE_GUID |
				 IB_DEVICE_RC_RNR_NAK_GEN | IB_DEVICE_MANAGED_FLOW_STEERING |
				 IB_DEVICE_RAW_SCATTER_FCS;
#if SINCE(5, 19)
	attr->kernel_cap_flags = IBK_ON_DEMAND_PAGING;
#else
	attr->device_cap_flags |= IB_DEVICE_ON_DEMAND_PAGING;
#endif
	return adapter_query_device(device, attr, udata);
}

void mlx5_init_objects(struct adapter *adapter)
{
	adapter->ib.driver_def = devx_definitions;
	adapter->ib.ops.query_device = query_device;
	ib_set_device_ops(&adapter->ib, &mlx5_ops);
	ib_set_device_ops(&adapter->ib, &srq_ops);
	ib_set_device_ops(&adapter->ib, &raw_context_ops);
}
