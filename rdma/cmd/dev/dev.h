/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of rdma dev share. */
#ifndef RDMA_CMD_DEV_DEV_H
#define RDMA_CMD_DEV_DEV_H

#include "cli/command.h"

extern const struct command dev_show;

#endif
