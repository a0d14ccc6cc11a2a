/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of rdma config share. */
#ifndef RDMA_CMD_CONFIG_CONFIG_H
#define RDMA_CMD_CONFIG_CONFIG_H

#include "cli/request.h"
#include "cmd/config/inventory.h"
#include "cmd/config/setting.h"

extern const struct command config_save, config_apply;

/*
 * Add the settings of the file @name, which must outlive them, or none if any line is wrong.
 * Their devices are words for inventory_find(), or "all". Asks nothing of the kernel.
 */
int config_read_file(struct settings *settings, const char *name);

/* Say on stderr what is set of this kind, though the settled list @listed does not mention it. */
void config_note_unlisted(enum setting_kind kind, const struct settings *listed,
			  const struct inventory *inventory);

extern const struct arg_kind arg_config_file;

/* Both commands print commands, not records. */
int config_check_options(const struct request *request);

#endif
