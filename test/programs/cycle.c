// SPDX-License-Identifier: GPL-2.0-only
/* Does one thing to rxe0 over and over. */
#include <stdio.h>
#include <stdlib.h>

#include "lib/uverbs.h"
#include "lib/verbs.h"

static const char usage[] =
	"Usage: cycle qp|srq-qp|move-mr ROUNDS COUNT\n"
	"In each round create COUNT QPs, without or with an SRQ, and destroy them; or\n"
	"move an MR to another PD COUNT times. Prints \"ready\", then the seconds taken.";

enum work {
	QP,
	SRQ_QP,
	MOVE_MR
};

static const char *const work_names[] = { "qp", "srq-qp", "move-mr" };

static struct ibv_pd *pds[2];
static struct ibv_srq *srq;
static struct ibv_cq *cq;
static struct ibv_mr *mr;

static void cycle_qps(size_t count)
{
	struct ibv_qp **qps = must(calloc(count, sizeof(struct ibv_qp *)), "allocate");

	for (size_t i = 0; i < count; i++)
		qps[i] = must(create_qp(pds[0], cq, srq, IBV_QPT_RC, 1), "create QP");
	for (size_t i = 0; i < count; i++)
		must_succeed(ibv_destroy_qp(qps[i]), "destroy QP");
	free(qps);
}

static void move_mr(size_t count)
{
	for (size_t i = 0; i < count; i++)
		must_succeed(uverbs_move_mr(mr->context->cmd_fd, (int)mr->handle,
					    (int)pds[i % 2]->handle),
			     "move MR");
}

int main(int argc, char **argv)
{
	struct ibv_srq_init_attr size = { .attr = { .max_wr = 4, .max_sge = 1 } };
	struct ibv_context *context;
	static char memory[64];
	size_t rounds, count;
	enum work work;
	double start;

	if (argc != 4)
		errx(1, "%s", usage);
	work = parse_name(argv[1], work_names, ARRAY_SIZE(work_names));
	rounds = parse_number(argv[2]);
	count = parse_number(argv[3]);
	context = must(ibv_open_device(find_device("rxe0")), "open device");
	for (size_t i = 0; i < ARRAY_SIZE(pds); i++)
		pds[i] = must(ibv_alloc_pd(context), "allocate PD");
	cq = must(ibv_create_cq(context, 16, NULL, NULL, 0), "create CQ");
	mr = must(ibv_reg_mr(pds[1], memory, sizeof(memory), 0), "register MR");
	if (work == SRQ_QP)
		srq = must(ibv_create_srq(pds[0], &size), "create SRQ");
	announce_ready();

	start = seconds_now();
	while (rounds--)
		(work == MOVE_MR ? move_mr : cycle_qps)(count);
	printf("%.6f\n", seconds_now() - start);
	return 0;
}
