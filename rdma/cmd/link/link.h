/* SPDX-License-Identifier: GPL-2.0-only */
/* rdma link: what its files share. */
#ifndef RDMA_CMD_LINK_LINK_H
#define RDMA_CMD_LINK_LINK_H

#include "cli/command.h"

extern const struct command link_show;

#endif
