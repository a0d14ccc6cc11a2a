/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RDMA_CMD_LINK_H
#define RDMA_CMD_LINK_H

#include "record/field.h"

/* From enum ib_port_state, which is not in the UAPI. */
enum {
	PORT_DOWN = 1,
	PORT_ACTIVE = 4
};

extern const struct names port_state_names, port_physical_state_names;

#endif
