/* SPDX-License-Identifier: GPL-2.0-only */
/* What later kernels give a driver, and Linux 5.10 does not. */
#ifndef TEST_ADAPTER_LINUX_5_10_H
#define TEST_ADAPTER_LINUX_5_10_H

#include <rdma/ib_verbs.h>

typedef u8 port_number;

static inline struct mutex *lock_mutex(struct mutex *mutex)
{
	mutex_lock(mutex);
	return mutex;
}

static inline void unlock_mutex(struct mutex **mutex)
{
	mutex_unlock(*mutex);
}

#define guard(type) struct type *held __attribute__((cleanup(unlock_##type))) = lock_##type
#define rdma_free_hw_stats_struct kfree

struct ib_port_attribute {
	struct attribute attr;
	ssize_t (*show)(struct ib_device *device, u8 port, struct ib_port_attribute *attribute,
			char *text);
	ssize_t (*store)(struct ib_device *device, u8 port, struct ib_port_attribute *attribute,
			 const char *text, size_t size);
};

#define IB_PORT_ATTR_WO(name) struct ib_port_attribute ib_port_attr_##name = __ATTR_WO(name)

#endif
