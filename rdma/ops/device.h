/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes to devices, to what their ports count, and to the RDMA subsystem as a whole. */
#ifndef RDMA_OPS_DEVICE_H
#define RDMA_OPS_DEVICE_H

#include "kernel/device.h"

int system_set_netns_mode(struct host *host, bool is_shared);
int system_set_privileged_qkey(struct host *host, bool is_on);

int device_rename(const struct device *device, const char *name);
int device_set_moderation(const struct device *device, bool is_on);
/* @name is one in /var/run/netns, a path, or a pid. */
int device_move(const struct device *device, const char *name);

int subdevice_add(const struct device *parent, const char *name);
int subdevice_delete(const struct device *device);

int soft_link_add(struct host *host, const char *name, const char *type, const char *netdev);
/* Who the kernel will wait for, which is worth knowing before soft_link_delete() starts to. */
void soft_link_note_holders(const struct device *device, struct string_list *notes);
int soft_link_delete(const struct device *device);

/* The parts of the key of a pool of fast-registration MRs. */
#define FRMR_KEY_PARTS 4

extern const struct frmr_key_part {
	uint16_t attr;
	uint64_t max;
} frmr_key_parts[FRMR_KEY_PARTS];

int frmr_pools_set_aging(const struct device *device, uint32_t seconds);
int frmr_pool_pin(const struct device *device, const uint64_t key[FRMR_KEY_PARTS],
		  uint32_t handles);

/* With NULL for @with_optional the kernel decides, as one before Linux 6.15 must. */
int counters_set_mode(const struct selection *link, unsigned int mask, const bool *with_optional);
/* Those in @names, between commas, go on and the rest go off. It may be NULL. */
int counters_set_optional(const struct selection *link, const char *names);

#endif
