/* SPDX-License-Identifier: GPL-2.0-only */
/* What the rdma cgroup controller counts and limits. Paths are as cgroup_path.h has them. */
#ifndef RDMA_KERNEL_CGROUPFS_H
#define RDMA_KERNEL_CGROUPFS_H

#include "kernel/device.h"

/* In the kernel's order. Only the first two exist without our patches. */
#define CGROUP_KEYS(COUNT, SIZE)                                       \
	COUNT(CGROUP_HCA_HANDLE, "hca_handle", "device contexts")      \
	COUNT(CGROUP_HCA_OBJECT, "hca_object", "objects of all kinds") \
	COUNT(CGROUP_UCTX, "uctx", "user contexts")                    \
	COUNT(CGROUP_AH, "ah", "address handles")                      \
	COUNT(CGROUP_PD, "pd", "protection domains")                   \
	COUNT(CGROUP_CQ, "cq", "completion queues")                    \
	COUNT(CGROUP_MR, "mr", "memory regions")                       \
	COUNT(CGROUP_MW, "mw", "memory windows")                       \
	COUNT(CGROUP_SRQ, "srq", "shared receive queues")              \
	COUNT(CGROUP_QP, "qp", "queue pairs")                          \
	COUNT(CGROUP_FLOW, "flow", "flow steering rules")              \
	SIZE(CGROUP_MR_MEM, "mr_mem", "registered bytes")

#define CGROUP_KEY_ID(id, name, help) id,

enum cgroup_key {
	CGROUP_KEYS(CGROUP_KEY_ID, CGROUP_KEY_ID) CGROUP_KEY_COUNT
};

/* Ended by NULL. */
extern const char *const cgroup_key_names[CGROUP_KEY_COUNT + 1];

#define for_each_cgroup_key(key) for (enum cgroup_key key = 0; key < CGROUP_KEY_COUNT; key++)

#define CGROUP_UNLIMITED UINT64_MAX
/* The kernel reads one more than this as no limit. */
#define CGROUP_COUNT_MAX (INT32_MAX - 1)

/* Use, peak and refusals include the descendants. */
struct cgroup_figures {
	uint64_t used, peak;
	uint64_t refused; /* creations that failed on this key's limit, whoever set it */
	uint64_t own_max;
	uint64_t max;	      /* in force: the least over the cgroup and its ancestors */
	const char *max_from; /* the nearest cgroup that sets .max; NULL if unlimited */
	bool has_used, has_peak, has_refused; /* whether this kernel tells */
};

/* One cgroup's figures for one device. */
struct cgroup_account {
	const char *path;
	char device_name[DEVICE_NAME_MAX + 1];
	uint32_t device_index;	     /* only where names collide; else UINT32_MAX */
	const struct device *device; /* NULL if it is in another network namespace */
	struct cgroup_figures keys[CGROUP_KEY_COUNT];
};

/* Whether they are for one device. */
static inline bool cgroup_accounts_match(const struct cgroup_account *a,
					 const struct cgroup_account *b)
{
	return a->device_index == b->device_index && streq(a->device_name, b->device_name);
}

/* Also for a device in another network namespace. */
static inline bool cgroup_account_is_for(const struct cgroup_account *account,
					 const struct device *device)
{
	return streq(account->device_name, device->name) &&
	       (account->device_index == UINT32_MAX || account->device_index == device->index);
}

/* Its device, in whichever network namespace; NULL if that cannot be seen. */
const struct device *cgroup_account_device(const struct cgroup_account *account);

/* Gives 0 to go on, or an error. The account lasts until the function returns. */
typedef int (*cgroup_handler)(const struct cgroup_account *account, void *context);

/*
 * Hand over each account that has some use or a limit of its own, parents first and siblings in
 * the order of their names. A cgroup that cannot be read fails the call once the rest are done.
 */
int cgroupfs_list(cgroup_handler handler, void *context);
/* The same, and @unreadable is told of each such cgroup. */
int cgroupfs_list_all(cgroup_handler handler, void (*unreadable)(const char *path, void *context),
		      void *context);

/*
 * Hand over, for every device, the account that processes in @path are charged to: its own or,
 * where the controller is off, its nearest ancestor's. There is none if that is the root.
 * -ENOENT if there is no such cgroup.
 */
int cgroupfs_get(const char *path, cgroup_handler handler, void *context);

/* The place of @file in the cgroup @path, or with "" that of its folder. Free it. */
char *cgroupfs_file(const char *path, const char *file);

#define CGROUP_STOCK_MAX_FILE "rdma.max"
#define CGROUP_SERIES_MAX_FILE "rdma.resource.max"

#endif
