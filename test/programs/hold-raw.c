// SPDX-License-Identifier: GPL-2.0-only
/* What hold does, for the test adapter. */
#include <rdma/ib_user_ioctl_verbs.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/program.h"
#include "lib/uverbs.h"

static const char usage[] = "Usage: hold-raw [WORD VALUE]...\n"
			    "  qp, mr, srq, flow N  how many, beside one ctx, pd and cq\n"
			    "  dev NAME             hca0\n"
			    "  port N               1; with 0 the QPs stay in RESET\n"
			    "  type rc|ud|driver    of the QPs; flows need a ud one\n"
			    "  srq-every N          only each Nth QP uses an SRQ\n"
			    "  mr-size BYTES        4096\n"
			    "Output: lines of \"pid N\" and \"qp LQPN\", then \"ready\".\n";

static const char *const type_names[] = {
	[IB_UVERBS_QPT_RC] = "rc",
	[IB_UVERBS_QPT_UD] = "ud",
	[IB_UVERBS_QPT_DRIVER] = "driver",
};

static const char *device_name = "hca0";
static size_t qps, mrs, srqs, flows, port = 1, mr_size = 4096, srq_every = 1;
static size_t qp_type = IB_UVERBS_QPT_RC;

static void parse_pair(const char *word, const char *value)
{
	static const struct number_word numbers[] = {
		{ "qp", &qps },		 { "srq-every", &srq_every }, { "mr", &mrs },
		{ "srq", &srqs },	 { "flow", &flows },	      { "port", &port },
		{ "mr-size", &mr_size },
	};

	if (!strcmp(word, "dev"))
		device_name = value;
	else if (!strcmp(word, "type"))
		qp_type = parse_name(value, type_names, ARRAY_SIZE(type_names));
	else if (!parse_number_word(word, value, numbers, ARRAY_SIZE(numbers)))
		errx(1, "unknown word '%s'\n%s", word, usage);
}

static int made(int handle, const char *what)
{
	if (handle < 0)
		err(1, "%s", what);
	return handle;
}

int main(int argc, char **argv)
{
	int context, pd, cq, srq = UVERBS_NO_SRQ, qp = -1;

	parse_pairs(argc, argv, parse_pair, usage);
	context = made(uverbs_open(device_name), "open device");
	pd = made(uverbs_alloc_pd(context), "allocate PD");
	cq = made(uverbs_create_cq(context), "create CQ");
	printf("pid %d\n", getpid());

	/* The QPs use the last SRQ. */
	for (size_t i = 0; i < srqs; i++)
		srq = made(uverbs_create_srq(context, pd), "create SRQ");
	for (size_t i = 0; i < qps; i++) {
		int shared = i % srq_every ? UVERBS_NO_SRQ : srq;
		uint32_t qpn;

		qp = made(uverbs_create_qp(context, pd, cq, shared, qp_type, &qpn), "create QP");
		if (port)
			made(uverbs_init_qp(context, qp, port), "move QP to INIT");
		printf("qp %u\n", qpn);
	}
	for (size_t i = 0; i < mrs; i++)
		made(uverbs_reg_mr(context, pd, mr_size), "register MR");
	for (size_t i = 0; i < flows; i++)
		made(uverbs_create_flow(context, qp, port), "create flow");
	announce_ready();
	pause();
	return 0;
}
