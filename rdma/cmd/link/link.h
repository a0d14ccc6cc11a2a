/* SPDX-License-Identifier: GPL-2.0-only */
/* rdma link: what its files share, and what other commands use of it. */
#ifndef RDMA_CMD_LINK_LINK_H
#define RDMA_CMD_LINK_LINK_H

#include "cli/request.h"

/* From enum ib_port_state, which is not in the UAPI. */
enum {
	PORT_DOWN = 1,
	PORT_ACTIVE = 4
};

extern const struct names port_state_names;

extern const struct command link_show, link_add, link_delete;

#endif
