/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of rdma dev share. */
#ifndef RDMA_CMD_DEV_DEV_H
#define RDMA_CMD_DEV_DEV_H

#include "cli/request.h"

extern const struct command dev_show, dev_set, dev_add, dev_delete;

#endif
