// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "verbs.h"

struct ibv_device *find_device(const char *name)
{
	static struct ibv_device **devices;

	if (!devices)
		devices = must(ibv_get_device_list(NULL), "list devices");
	for (struct ibv_device **device = devices; *device; device++)
		if (!strcmp(ibv_get_device_name(*device), name))
			return *device;
	errx(1, "no device %s", name);
}

int try_own_address(struct ibv_context *context, struct ibv_ah_attr *address)
{
	*address = (struct ibv_ah_attr){
		.is_global = 1,
		.port_num = PORT,
		.grh = { .sgid_index = GID_INDEX, .hop_limit = 1 },
	};
	return ibv_query_gid(context, PORT, GID_INDEX, &address->grh.dgid);
}

struct ibv_ah_attr own_address(struct ibv_context *context)
{
	struct ibv_ah_attr address;

	must_succeed(try_own_address(context, &address), "query GID");
	return address;
}

struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_cq *cq, struct ibv_srq *srq,
			 enum ibv_qp_type type, uint32_t depth)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = type,
		.send_cq = cq,
		.recv_cq = cq,
		.srq = srq,
		.cap = { .max_send_wr = depth,
			 .max_recv_wr = depth,
			 .max_send_sge = 1,
			 .max_recv_sge = 1 },
	};

	return ibv_create_qp(pd, &attr);
}

int try_move_qp(struct ibv_qp *qp, enum ibv_qp_state state)
{
	return ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = state }, IBV_QP_STATE);
}

void move_qp(struct ibv_qp *qp, enum ibv_qp_state state)
{
	must_succeed(try_move_qp(qp, state), "change QP state");
}

int try_init_qp(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = PORT,
		.qkey = QKEY,
		.qp_access_flags = FULL_ACCESS,
	};
	int mask = IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX;

	mask |= qp->qp_type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS;
	return ibv_modify_qp(qp, &attr, mask);
}

void init_qp(struct ibv_qp *qp)
{
	must_succeed(try_init_qp(qp), "move QP to INIT");
}

void connect_qp(struct ibv_qp *qp, struct ibv_ah_attr peer, uint32_t peer_qpn)
{
	struct connection usual = { .mtu = IBV_MTU_1024, .reads = 16, .timeout = 14, .retries = 6 };

	connect_qp_with(qp, peer, peer_qpn, usual);
}

void connect_qp_with(struct ibv_qp *qp, struct ibv_ah_attr peer, uint32_t peer_qpn,
		     struct connection connection)
{
	must_succeed(try_connect_qp(qp, peer, peer_qpn, connection), "connect QP");
}

int try_connect_qp(struct ibv_qp *qp, struct ibv_ah_attr peer, uint32_t peer_qpn,
		   struct connection connection)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.ah_attr = peer,
		.dest_qp_num = peer_qpn,
		.path_mtu = connection.mtu,
		.max_dest_rd_atomic = connection.reads,
		.max_rd_atomic = connection.reads,
		.min_rnr_timer = 12,
		.timeout = connection.timeout,
		.retry_cnt = connection.retries,
		.rnr_retry = 7,
	};
	int receive = IBV_QP_STATE, send = IBV_QP_STATE | IBV_QP_SQ_PSN;
	int error;

	if (qp->qp_type != IBV_QPT_UD)
		receive |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	if (qp->qp_type == IBV_QPT_RC) {
		receive |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
		send |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			IBV_QP_MAX_QP_RD_ATOMIC;
	}
	error = ibv_modify_qp(qp, &attr, receive);
	attr.qp_state = IBV_QPS_RTS;
	return error ?: ibv_modify_qp(qp, &attr, send);
}
