/* SPDX-License-Identifier: GPL-2.0-only */
/* The verbs steps that most test programs take, on port 1 of a soft RoCE device. */
#ifndef TEST_VERBS_H
#define TEST_VERBS_H

#include <infiniband/verbs.h>

#include "program.h"

#define PORT 1
/* Slot 0 holds the link-local address, and this one the interface's IPv4 address. */
#define GID_INDEX 1
#define QKEY 0x11111111
#define FULL_ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE)

struct ibv_device *find_device(const char *name);
/* The address of the device's own port. */
struct ibv_ah_attr own_address(struct ibv_context *context);

/* The SRQ may be NULL. Returns NULL if the kernel refuses. */
struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_cq *cq, struct ibv_srq *srq,
			 enum ibv_qp_type type, uint32_t depth);
/* To RESET or ERR, which need no other attribute. */
void move_qp(struct ibv_qp *qp, enum ibv_qp_state state);
/* RESET to INIT, which gives the QP its port. */
void init_qp(struct ibv_qp *qp);
/* INIT to RTS, with MTU 1024, a 67 ms timeout and a finite number of retries. */
void connect_qp(struct ibv_qp *qp, struct ibv_ah_attr peer, uint32_t peer_qpn);

struct connection {
	enum ibv_mtu mtu;
	uint8_t reads;	 /* in flight */
	uint8_t timeout; /* 4.096 us times two to this power */
	uint8_t retries;
};

void connect_qp_with(struct ibv_qp *qp, struct ibv_ah_attr peer, uint32_t peer_qpn,
		     struct connection connection);

/* For a program that goes on after a refusal. Each returns 0 for success. */
int try_own_address(struct ibv_context *context, struct ibv_ah_attr *address);
int try_move_qp(struct ibv_qp *qp, enum ibv_qp_state state);
int try_init_qp(struct ibv_qp *qp);
int try_connect_qp(struct ibv_qp *qp, struct ibv_ah_attr peer, uint32_t peer_qpn,
		   struct connection connection);

#endif
