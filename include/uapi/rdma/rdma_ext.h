/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The "rdma_ext" generic netlink family, and the keys of the facts that it
 * adds to nldev replies. See Documentation/infiniband/rdma_ext.rst.
 */
#ifndef _UAPI_RDMA_RDMA_EXT_H
#define _UAPI_RDMA_RDMA_EXT_H

#define RDMA_EXT_GENL_NAME "rdma_ext"
#define RDMA_EXT_GENL_VERSION 1

enum rdma_ext_cmd {
	RDMA_EXT_CMD_UNSPEC,

	/* do: [DEV_INDEX] -> CAPS, [DEV_INDEX, DEV_CAPS] */
	RDMA_EXT_CMD_CAPS_GET,

	__RDMA_EXT_CMD_MAX
};

enum rdma_ext_attr {
	RDMA_EXT_ATTR_UNSPEC,
	RDMA_EXT_ATTR_PAD,

	RDMA_EXT_ATTR_DEV_INDEX,	/* u32, as RDMA_NLDEV_ATTR_DEV_INDEX */
	RDMA_EXT_ATTR_CAPS,		/* u64, what the kernel knows of */
	RDMA_EXT_ATTR_DEV_CAPS,		/* u64, the part that works on the device */

	__RDMA_EXT_ATTR_MAX
};

#define RDMA_EXT_ATTR_MAX (__RDMA_EXT_ATTR_MAX - 1)

/* The bits of RDMA_EXT_ATTR_CAPS and RDMA_EXT_ATTR_DEV_CAPS */
enum rdma_ext_cap {
	/* An object that lives through an nldev dump is in it exactly once. */
	RDMA_EXT_CAP_EXACT_DUMPS = 1 << 0,
};

/*
 * Keys in the RDMA_NLDEV_ATTR_DRIVER nest that the core adds to an nldev row.
 * No driver's own key begins with the prefix.
 */
#define RDMA_EXT_KEY_PREFIX "ext_"

#endif /* _UAPI_RDMA_RDMA_EXT_H */
