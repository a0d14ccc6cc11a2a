// SPDX-License-Identifier: GPL-2.0-only
/*
 * Has a packet reach a soft RoCE QP while its tasks are stopped, and then destroys both ends. If
 * the packet is left in the QP's queue, that takes 50 s and the kernel warns.
 */
#include <stdio.h>
#include <unistd.h>

#include "lib/allocation.h"
#include "lib/verbs.h"

static const char usage[] =
	"Usage: strand reset ROUNDS    reset a QP under a stream of packets\n"
	"       strand starve          fail each allocation of a reconnection in turn";

/* A reset clears the rings while the tasks are stopped, so deep ones keep them stopped longer. */
#define DEPTH 4096
#define STREAM_BYTES (1 << 17)

static const struct connection impatient = { .mtu = IBV_MTU_1024, .reads = 4, .timeout = 12 };
static struct ibv_ah_attr address;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_mr *mr;
static struct ibv_qp *sender, *receiver;
static char memory[STREAM_BYTES];

static void create_pair(enum ibv_qp_type type, uint32_t receiver_depth)
{
	sender = must(create_qp(pd, cq, NULL, type, 1), "create QP");
	receiver = must(create_qp(pd, cq, NULL, type, receiver_depth), "create QP");
	init_qp(sender);
	init_qp(receiver);
	connect_qp_with(sender, address, receiver->qp_num, impatient);
	connect_qp_with(receiver, address, sender->qp_num, impatient);
}

static void destroy_pair(void)
{
	must_succeed(ibv_destroy_qp(receiver), "destroy QP");
	must_succeed(ibv_destroy_qp(sender), "destroy QP");
}

static void post_write(uint32_t bytes)
{
	struct ibv_sge sge = { (uintptr_t)memory, bytes, mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { sge.addr, mr->rkey },
	};

	must_succeed(ibv_post_send(sender, &wr, &bad), "post send");
}

static void await_completion(void)
{
	struct ibv_wc wc;

	while (!ibv_poll_cq(cq, 1, &wc))
		usleep(1000);
}

static void reset_under_stream(size_t rounds)
{
	for (size_t round = 0; round < rounds; round++) {
		create_pair(IBV_QPT_UC, DEPTH);
		post_write(STREAM_BYTES);
		usleep(1000);
		move_qp(receiver, IBV_QPS_RESET);
		await_completion();
		destroy_pair();
	}
	printf("%zu resets\n", rounds);
}

static void starve_reconnection(void)
{
	int fail_nth = open_fail_nth(getpid());
	unsigned int refusals = 0;
	bool failed = true;

	for (unsigned int nth = 1; failed; nth++) {
		create_pair(IBV_QPT_RC, 1);
		move_qp(receiver, IBV_QPS_RESET);
		init_qp(receiver);

		fail_allocation(fail_nth, nth);
		refusals += try_connect_qp(receiver, address, sender->qp_num, impatient) != 0;
		failed = allocation_has_failed(fail_nth);
		fail_allocation(fail_nth, 0);

		post_write(1);
		await_completion();
		destroy_pair();
	}
	printf("%u refusals\n", refusals);
}

int main(int argc, char **argv)
{
	/* By the number of arguments that each takes */
	static const char *const modes[] = { NULL, NULL, "starve", "reset" };
	struct ibv_context *context;

	if (argc < 2 || parse_name(argv[1], modes, ARRAY_SIZE(modes)) != (size_t)argc)
		errx(1, "%s", usage);
	context = must(ibv_open_device(find_device("rxe0")), "open device");
	address = own_address(context);
	pd = must(ibv_alloc_pd(context), "allocate PD");
	cq = must(ibv_create_cq(context, 1, NULL, NULL, 0), "create CQ");
	mr = must(ibv_reg_mr(pd, memory, sizeof(memory), FULL_ACCESS), "register MR");

	if (argc == 3)
		reset_under_stream(parse_number(argv[2]));
	else
		starve_reconnection();
	return 0;
}
