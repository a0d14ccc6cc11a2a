/* SPDX-License-Identifier: GPL-2.0-only */
/* What save leaves out, so that nobody counts on it after a boot. */
#ifndef RDMA_CMD_CONFIG_OMISSIONS_H
#define RDMA_CMD_CONFIG_OMISSIONS_H

#include "cmd/config/inventory.h"

struct omissions {
	char **items;
	size_t count, capacity;
};

/* What is set now, but has no line in a file. */
void omissions_find_on_devices(struct omissions *omissions, const struct inventory *inventory);
/* The lines of the file @name that are for a cgroup or device which is not there to be read. */
void omissions_find_in_file(struct omissions *omissions, const struct inventory *inventory,
			    const char *name);

void omissions_print(const struct omissions *omissions);
void omissions_free(struct omissions *omissions);

#endif
