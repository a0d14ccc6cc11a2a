// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/system.h"

#include "base/error.h"
#include "kernel/device.h"

/* In: an attribute. Out: its value. */
static int take_setting(const struct record *record, void *context)
{
	uint64_t *setting = context;

	*setting = record_number_or(record, *setting, 0);
	return 0;
}

bool system_setting(unsigned int attr)
{
	char *message = error_save();
	uint64_t setting = attr;
	int err = device_query(NULL, 0, RDMA_NLDEV_CMD_SYS_GET, take_setting, &setting);

	error_restore(message);
	return !err && setting;
}
