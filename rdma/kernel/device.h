/* SPDX-License-Identifier: GPL-2.0-only */
/* RDMA devices. Pointers last until the snapshot ends, and within it a device has one address. */
#ifndef RDMA_KERNEL_DEVICE_H
#define RDMA_KERNEL_DEVICE_H

#include <rdma/ib_user_ioctl_verbs.h>

#include "kernel/netns.h"
#include "record/record.h"

#define DEVICE_NAME_MAX 63
#define PORT_COUNT_MAX 65536

/* Newer than the system's headers may be. */
#define DRIVER_IONIC ((enum rdma_driver_id)(RDMA_DRIVER_SIW + 3))

struct device {
	struct host *host;
	uint32_t index;
	uint32_t port_count; /* ports count from 1 */
	const char *name;
	uint64_t capabilities; /* what our patches add for it; see device_has() */
	struct attrs attrs;    /* its GET reply */
	struct netns netns;    /* all zeroes if this network namespace sees it */
};

struct device_array {
	const struct device **items;
	size_t count, capacity;
};

#define for_each_device(each, array)                                  \
	for (const struct device **each##_at = (array)->items, *each; \
	     each##_at != vec_end(array) && (each = *each##_at, true); each##_at++)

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

/* The parent's name if it is a sub-device, or else NULL. */
static inline const char *device_parent(const struct device *device)
{
	return attrs_string(device->attrs, RDMA_NLDEV_ATTR_PARENT_NAME);
}

static inline bool device_speaks(const struct device *device, const char *protocol)
{
	return streq(attrs_string(device->attrs, RDMA_NLDEV_ATTR_DEV_PROTOCOL) ?: "", protocol);
}

/* One that outlives the snapshot, and is as good as the first. Free it with free(). */
struct device *device_copy(const struct device *device);
/* Free a struct device_array of those. */
void device_free_copies(void *array);

/* These give NULL if there is none. */
const struct device *device_named(const struct device_array *devices, const char *name);
const struct device *device_with_index(const struct device_array *devices, uint64_t index);

/* Add those of a network namespace, in the kernel's order. */
int device_list_in(struct host *host, const struct netns *netns, struct device_array *devices);
/* Those that this network namespace sees. The array is empty after a failure. */
int device_list(struct host *host, const struct device_array **devices);
/* -ENODEV if it sees none of exactly this name. */
int device_find(struct host *host, const char *name, const struct device **device);
bool device_exists(struct host *host, const char *name);

/* These three leave no message. */
bool device_is_gone(const struct device *device);
/* RDMA_DRIVER_UNKNOWN if the device has no verbs node to ask. */
enum rdma_driver_id device_driver(const struct device *device);
/* The name of that node in /dev/infiniband, to be freed; or NULL. */
char *device_verbs_node(const struct device *device);

/* "rxe" or "siw" for a device that "link add" made; else NULL. */
const char *device_link_type(const struct device *device);

/* Ask about the device and, unless it is 0, a port. @handler may be NULL. */
int device_query(const struct device *device, uint32_t port, unsigned int command,
		 record_handler handler, void *context);

#endif
