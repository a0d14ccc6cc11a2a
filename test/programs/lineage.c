// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes a QP, and on SIGUSR1 one more in a new thread and one in a forked child, printing "first",
 * "thread", "child" and "child-pid" with their numbers. The child outlives its parent, and keeps
 * the parent's QPs alive through the descriptors that it has inherited.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/verbs.h"

static void *make_qp(void *label)
{
	struct ibv_context *context = must(ibv_open_device(find_device("rxe0")), "open device");
	struct ibv_pd *pd = must(ibv_alloc_pd(context), "allocate PD");
	struct ibv_cq *cq = must(ibv_create_cq(context, 1, NULL, NULL, 0), "create CQ");
	struct ibv_qp *qp = must(create_qp(pd, cq, NULL, IBV_QPT_RC, 1), "create QP");

	init_qp(qp);
	printf("%s %u\n", (const char *)label, qp->qp_num);
	return NULL;
}

int main(void)
{
	pthread_t thread;
	sigset_t usr1;
	int number;
	pid_t child;

	setlinebuf(stdout);
	sigemptyset(&usr1);
	sigaddset(&usr1, SIGUSR1);
	sigprocmask(SIG_BLOCK, &usr1, NULL);

	make_qp("first");
	announce_ready();
	sigwait(&usr1, &number);

	must_succeed(pthread_create(&thread, NULL, make_qp, "thread"), "create thread");
	must_succeed(pthread_join(thread, NULL), "join thread");
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (!child) {
		make_qp("child");
		printf("child-pid %d\n", getpid());
	}
	for (;;)
		pause();
}
