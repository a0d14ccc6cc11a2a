/* SPDX-License-Identifier: GPL-2.0-only */
/* The devices, by the words that a configuration file may use for them. */
#ifndef RDMA_CMD_CONFIG_INVENTORY_H
#define RDMA_CMD_CONFIG_INVENTORY_H

#include "kernel/device.h"

struct known_device {
	char *name; /* in a dry run, the one that it would have by now */
	uint32_t index, port_count;
	bool is_elsewhere; /* in another network namespace, where only limits and caps reach it */
	bool planned;	   /* a dry run would have added it */
	const char *link_type; /* rxe or siw; NULL if "link add" did not make it */
	bool is_subdevice;
	char *guid, *pci; /* guid:... and pci:...; NULL for all but adapters */
	bool is_virtual_function;
};

static inline bool known_device_is_adapter(const struct known_device *known)
{
	return !known->link_type && !known->is_subdevice;
}

struct inventory {
	struct known_device *items;
	size_t count, capacity;
};

/* Replaces what @inventory holds. */
int inventory_load(struct inventory *inventory);
void inventory_free(struct inventory *inventory);

/* Refuses a malformed guid: or pci: word. */
int device_word_check(const char *word);
/* The name in @word; NULL if it gives a GUID or a PCI address. */
const char *device_word_name(const char *word);
/* The word for the known device with this name, to be freed. */
char *device_word_for_name(const char *name);

/* *@found is NULL if there is none. Fails if there are several. One of ours wins over one
 * elsewhere. */
int inventory_find(const struct inventory *inventory, const char *word,
		   struct known_device **found);
struct known_device *inventory_named(const struct inventory *inventory, const char *name);
/* The word most likely to mean this device after a boot, to be freed; or NULL if none would. */
char *inventory_stable_word(const struct inventory *inventory, const struct known_device *known);

/* For one elsewhere whose name another device has too: from now on it goes by its index. */
void known_device_drop_name(struct known_device *known);

/* NULL if it is only planned, or has gone. */
const struct device *known_device_get(const struct known_device *known);

#endif
