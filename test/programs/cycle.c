// SPDX-License-Identifier: GPL-2.0-only
/*
 * cycle qp|srq-qp|rereg COUNT: on rxe0, create and destroy a QP, without or with an SRQ, or move
 * an MR to another PD. Prints "ready", and after COUNT times the seconds that they took.
 */
#include <stdio.h>

#include "lib/uverbs.h"
#include "lib/verbs.h"

enum work {
	QP,
	SRQ_QP,
	REREG
};

static const char *const work_names[] = { "qp", "srq-qp", "rereg" };

int main(int argc, char **argv)
{
	struct ibv_srq_init_attr size = { .attr = { .max_wr = 4, .max_sge = 1 } };
	struct ibv_context *context;
	static char memory[64];
	struct ibv_pd *pds[2];
	struct ibv_srq *srq;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	enum work work;
	uint64_t count;
	double start;

	if (argc != 3)
		errx(1, "usage: cycle qp|srq-qp|rereg COUNT");
	work = parse_name(argv[1], work_names, ARRAY_SIZE(work_names));
	count = parse_number(argv[2]);
	context = must(ibv_open_device(find_device("rxe0")), "open device");
	for (size_t i = 0; i < ARRAY_SIZE(pds); i++)
		pds[i] = must(ibv_alloc_pd(context), "allocate PD");
	cq = must(ibv_create_cq(context, 16, NULL, NULL, 0), "create CQ");
	srq = work == SRQ_QP ? must(ibv_create_srq(pds[0], &size), "create SRQ") : NULL;
	mr = must(ibv_reg_mr(pds[1], memory, sizeof(memory), 0), "register MR");
	announce_ready();

	start = seconds_now();
	for (uint64_t i = 0; i < count; i++) {
		struct ibv_qp *qp;

		if (work == REREG) {
			must_succeed(uverbs_move_mr(context->cmd_fd, (int)mr->handle,
						    (int)pds[i % 2]->handle),
				     "move MR");
			continue;
		}
		qp = must(create_qp(pds[0], cq, srq, IBV_QPT_RC, 1), "create QP");
		must_succeed(ibv_destroy_qp(qp), "destroy QP");
	}
	printf("%.6f\n", seconds_now() - start);
	return 0;
}
