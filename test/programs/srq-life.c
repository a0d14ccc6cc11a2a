// SPDX-License-Identifier: GPL-2.0-only
/*
 * srq-life ADDRESS COMMAND...: take an SRQ through its life on the device that has this IPv4
 * address. After each step, print the step's name and run COMMAND. It connects through the CM,
 * so that it works on iWARP too.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <rdma/rdma_cma.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/verbs.h"

#define LIMIT 5

static char **command;
static struct rdma_event_channel *channel;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_srq *srq;
/* The siw provider takes no request without a buffer. */
static struct ibv_sge buffer;

static void show(const char *step)
{
	int status;
	pid_t pid;

	printf("%s: ", step);
	fflush(stdout);
	must_succeed(posix_spawnp(&pid, command[0], NULL, NULL, command, environ), command[0]);
	if (waitpid(pid, &status, 0) != pid || status)
		errx(1, "%s failed", command[0]);
}

static struct rdma_cm_id *await(enum rdma_cm_event_type expected)
{
	struct rdma_cm_event *event;
	struct rdma_cm_id *id;

	must_succeed(rdma_get_cm_event(channel, &event), "get CM event");
	if (event->event != expected)
		errx(1, "%s in place of %s", rdma_event_str(event->event),
		     rdma_event_str(expected));
	id = event->id;
	rdma_ack_cm_event(event);
	return id;
}

static void attach_qp(struct rdma_cm_id *id)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RC,
		.send_cq = cq,
		.recv_cq = cq,
		.srq = srq,
		.cap = { .max_send_wr = 1, .max_send_sge = 1 },
	};

	must_succeed(rdma_create_qp(id, pd, &attr), "create QP");
}

static struct rdma_cm_id *listen_on(const char *address)
{
	struct sockaddr_in local = { .sin_family = AF_INET, .sin_addr.s_addr = inet_addr(address) };
	struct rdma_cm_id *id;

	channel = must(rdma_create_event_channel(), "open the CM");
	must_succeed(rdma_create_id(channel, &id, NULL, RDMA_PS_TCP), "create CM ID");
	must_succeed(rdma_bind_addr(id, (struct sockaddr *)&local), "bind CM ID");
	must_succeed(rdma_listen(id, 1), "listen");
	return id;
}

/* Both ends use the SRQ. Returns the active one. */
static struct rdma_cm_id *connect_to(struct rdma_cm_id *listener)
{
	struct rdma_conn_param parameters = { .retry_count = 7, .rnr_retry_count = 7 };
	struct rdma_cm_id *client, *server;

	must_succeed(rdma_create_id(channel, &client, NULL, RDMA_PS_TCP), "create CM ID");
	must_succeed(rdma_resolve_addr(client, NULL, rdma_get_local_addr(listener), 60000),
		     "resolve address");
	await(RDMA_CM_EVENT_ADDR_RESOLVED);
	must_succeed(rdma_resolve_route(client, 60000), "resolve route");
	await(RDMA_CM_EVENT_ROUTE_RESOLVED);
	attach_qp(client);
	must_succeed(rdma_connect(client, &parameters), "connect");
	server = await(RDMA_CM_EVENT_CONNECT_REQUEST);
	attach_qp(server);
	must_succeed(rdma_accept(server, &parameters), "accept");
	await(RDMA_CM_EVENT_ESTABLISHED);
	await(RDMA_CM_EVENT_ESTABLISHED);
	return client;
}

static void fill_and_arm(void)
{
	struct ibv_recv_wr request = { .sg_list = &buffer, .num_sge = 1 }, *bad;

	for (int i = 0; i < LIMIT; i++)
		must_succeed(ibv_post_srq_recv(srq, &request, &bad), "post receive");
	must_succeed(ibv_modify_srq(srq, &(struct ibv_srq_attr){ .srq_limit = LIMIT },
				    IBV_SRQ_LIMIT),
		     "arm SRQ");
}

static void fire(struct ibv_qp *qp)
{
	struct ibv_send_wr request = { .opcode = IBV_WR_SEND, .sg_list = &buffer, .num_sge = 1 },
			   *bad;
	struct ibv_async_event event;

	must_succeed(ibv_post_send(qp, &request, &bad), "post send");
	do {
		must_succeed(ibv_get_async_event(qp->context, &event), "get event");
		ibv_ack_async_event(&event);
	} while (event.event_type != IBV_EVENT_SRQ_LIMIT_REACHED);
}

int main(int argc, char **argv)
{
	struct ibv_srq_init_attr size = { .attr = { .max_wr = 100, .max_sge = 3 } };
	struct rdma_cm_id *listener, *client;
	static char memory[8];
	struct ibv_mr *mr;
	int result;

	if (argc < 3)
		errx(1, "usage: srq-life ADDRESS COMMAND...");
	command = argv + 2;
	listener = listen_on(argv[1]);
	pd = must(ibv_alloc_pd(listener->verbs), "allocate PD");
	cq = must(ibv_create_cq(listener->verbs, 16, NULL, NULL, 0), "create CQ");
	mr = must(ibv_reg_mr(pd, memory, sizeof(memory), IBV_ACCESS_LOCAL_WRITE), "register MR");
	buffer = (struct ibv_sge){ (uintptr_t)memory, sizeof(memory), mr->lkey };
	srq = must(ibv_create_srq(pd, &size), "create SRQ");
	show("created");
	client = connect_to(listener);
	fill_and_arm();
	show("armed");
	fire(client->qp);
	show("fired");
	result = ibv_modify_srq(srq, &(struct ibv_srq_attr){ .max_wr = 1000 }, IBV_SRQ_MAX_WR);
	if (result != EOPNOTSUPP) {
		must_succeed(result, "resize SRQ");
		show("resized");
	}
	rdma_destroy_qp(client);
	show("left");
	return 0;
}
