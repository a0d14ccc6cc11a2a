/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What is learnt from the system (devices, processes, owners) is kept for one snapshot: one
 * command, one line of a batch, one refresh of a display. Pointers to it last as long.
 */
#ifndef RDMA_KERNEL_SNAPSHOT_H
#define RDMA_KERNEL_SNAPSHOT_H

/* Call @forget once, when this snapshot ends. */
void snapshot_on_end(void (*forget)(void));
void snapshot_end(void);

#endif
