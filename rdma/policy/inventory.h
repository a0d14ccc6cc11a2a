/* SPDX-License-Identifier: GPL-2.0-only */
/* The devices as a run of changes leaves them, and the ways in which a file may refer to them. */
#ifndef RDMA_POLICY_INVENTORY_H
#define RDMA_POLICY_INVENTORY_H

#include "kernel/device.h"

/* Start with the host. */
struct inventory {
	struct host *host;
	struct device_array devices; /* copies */
	VEC(struct alias {
		const struct device *device;
		char *reference; /* guid:... or pci:... */
		bool is_stable;	 /* across a boot */
	})
	aliases;
	struct string_list new_names;
};

/* The index of one that a dry run would have added. */
#define DEVICE_PLANNED UINT32_MAX

static inline bool device_is_adapter(const struct device *device)
{
	return !device_parent(device) && !device_link_type(device);
}

/* Replaces what @inventory holds. */
int inventory_load(struct inventory *inventory);
void inventory_free(struct inventory *inventory);
void inventory_rename(struct inventory *inventory, const struct device *device, const char *name);
void inventory_plan(struct inventory *inventory, const char *name, uint32_t port_count);

/* Refuses a malformed guid: or pci: reference. */
int reference_check(const char *reference);
/* The name in @reference; NULL if it gives a GUID or a PCI address. */
const char *reference_name(const char *reference);
/* These three are to be freed. */
char *reference_for_name(const char *name);
/* How "cgroup set" takes the device now. */
char *inventory_reference(const struct inventory *inventory, const struct device *device);
/* What is most likely to mean it after a boot; or NULL if nothing would. */
char *inventory_stable_reference(const struct inventory *inventory, const struct device *device);

/* *@found is NULL if there is none. Fails if there are several. Ours win over those elsewhere. */
int inventory_find(const struct inventory *inventory, const char *reference,
		   const struct device **found);

#endif
