/* SPDX-License-Identifier: GPL-2.0-only */
/* RDMA devices. Pointers last until the snapshot ends. */
#ifndef RDMA_KERNEL_DEVICE_H
#define RDMA_KERNEL_DEVICE_H

#include <rdma/ib_user_ioctl_verbs.h>

#include "record/record.h"

#define DEVICE_NAME_MAX 63

/* Newer than the system's headers may be. */
#define DRIVER_IONIC ((enum rdma_driver_id)(RDMA_DRIVER_SIW + 3))

struct netns;

struct device {
	struct device *next;
	uint32_t index;
	uint32_t port_count; /* ports count from 1 */
	const char *name;
	uint64_t ext_caps;  /* what our patches add for it; 0 on a stock kernel */
	struct attrs attrs; /* its GET reply */
	/* Both NULL if this network namespace sees it. */
	struct netns *netns;
	const char *netns_name;
};

struct device_array {
	const struct device **items;
	size_t count, capacity;
};

/* All zeroes selects every port of every device. */
struct selection {
	const struct device *device;
	uint32_t port;
	bool portless; /* only objects that have no port yet */
};

/* For an idmap: a number on a device, whichever snapshot or reading that is from. */
static inline uint64_t device_key(const struct device *device, uint32_t number)
{
	return (uint64_t)device->index << 32 | number;
}

#define for_each_device(each, first) \
	for (const struct device *each = (first); each; each = each->next)

/* Those that this network namespace sees, in the kernel's order. */
int device_list(const struct device **first);
/* -ENODEV if there is none of exactly this name. */
int device_find(const char *name, const struct device **device);

/*
 * Those, and then the devices of other network namespaces, if this is the host's namespace. Their
 * names may repeat; their indexes never do. In exclusive mode this looks at every process.
 */
int device_list_everywhere(const struct device_array **devices);
/* One of ours or, failing that, the only one elsewhere. */
int device_find_everywhere(const char *name, const struct device **device);
/* From that list; NULL if there is none. */
const struct device *device_with_index(uint64_t index);
/* The names of the devices that device_list_everywhere() could not reach. Start with NULL. */
const char *device_next_unseen(const char *name);
int device_fail_unseen(const char *name);

#define for_each_unseen_device(name) \
	for (const char *name = NULL; (name = device_next_unseen(name));)

/* Ask @netns for its devices. The list is the caller's, and is empty after a failure. */
int device_read_list(struct netns *netns, struct device **first);
void device_free_list(struct device **first);

/* While this is on, device_find() asks nothing and finds a stand-in: for checking words alone. */
void device_pretend(bool on);
/* Whether the kernel has stopped answering for it. Keeps the present error message. */
bool device_is_gone(const struct device *device);
/* RDMA_DRIVER_UNKNOWN if the device has no verbs node to ask. */
enum rdma_driver_id device_driver(const struct device *device);
/* The name of that node in /dev/infiniband, to be freed; or NULL. */
char *device_verbs_node(const struct device *device);

/* Gives 0 to go on, or an error. The record lasts until the function returns. */
typedef int (*record_handler)(const struct record *record, void *context);

struct nlmsghdr;

/* Send @request, and hand over its one reply as a record of @device, which may be NULL. */
int device_get_record(const struct device *device, struct nlmsghdr *request, record_handler handler,
		      void *context);
/* The same for a request that names only the device and, unless it is 0, the port. */
int device_query(const struct device *device, uint32_t port, unsigned int command,
		 record_handler handler, void *context);

#endif
