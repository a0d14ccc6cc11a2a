/* SPDX-License-Identifier: GPL-2.0-only */
/* The settings of the running system. They name devices as the inventory does. */
#ifndef RDMA_CMD_CONFIG_PRESENT_H
#define RDMA_CMD_CONFIG_PRESENT_H

#include "cmd/config/inventory.h"
#include "cmd/config/setting.h"

int present_system(struct settings *settings);
/* Of any kind that belongs to a device, except limits. */
int present_on_device(struct settings *settings, enum setting_kind kind,
		      const struct inventory *inventory, const struct known_device *known);
/* Of one cgroup, or with NULL of them all. */
int present_limits(struct settings *settings, const struct inventory *inventory,
		   const char *cgroup);
/* On every device, and in every cgroup. */
int present_of_kind(struct settings *settings, enum setting_kind kind,
		    const struct inventory *inventory);

struct pace_binding;

/* Whether it is among them, as a cgroup's rate. */
bool present_has_binding(const struct pace_binding *binding);

/* The one spelling of a limit or a rate, to be freed. */
char *spell_limit(enum setting_kind kind, uint64_t number);

#endif
