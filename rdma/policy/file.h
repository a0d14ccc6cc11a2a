/* SPDX-License-Identifier: GPL-2.0-only */
/* From a configuration file to settings. */
#ifndef RDMA_POLICY_FILE_H
#define RDMA_POLICY_FILE_H

#include "policy/setting.h"

/*
 * Add the settings of the file @name, which must outlive them, or none if any line is wrong.
 * Their devices are references for inventory_find(), or "all". No device is looked for.
 */
int settings_read_file(struct host *host, struct settings *settings, const char *name);

#endif
