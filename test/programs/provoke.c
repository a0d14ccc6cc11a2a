// SPDX-License-Identifier: GPL-2.0-only
/* Makes one mistake on rxe0 that no packaged program can be told to make. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <rdma/rdma_cma.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/uverbs.h"
#include "lib/verbs.h"

static const char usage[] =
	"Usage: provoke MISTAKE [WORD VALUE]...\n"
	"  count N        how often to make bad-access, busy-pd or unreadable-call\n"
	"  gid N          for connect, the index of its own GID: 1\n"
	"  peer ADDRESS   and the peer's, as IPv6\n"
	"The table in provoke.c has the mistakes. The status is 0 if the kernel objected.";

static struct ibv_ah_attr peer = { .grh.sgid_index = GID_INDEX, .is_global = 1, .port_num = PORT };
static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static size_t page, count = 1;

static void expect(bool has_failed, int error)
{
	if (!has_failed || errno != error)
		errx(1, "expected %s, got %s", strerrorname_np(error),
		     has_failed ? strerrorname_np(errno) : "success");
}

static char *map(size_t length, int protection, int flags, int fd)
{
	char *memory = mmap(NULL, length, protection, flags, fd, 0);

	return must(memory == MAP_FAILED ? NULL : memory, "map");
}

/* Three pages, of which the last is spoilt. Prints its address. */
static void register_spoilt(int protection, bool unmap)
{
	char *memory = map(3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	printf("%p\n", memory + 2 * page);
	fflush(stdout);
	must_succeed(unmap ? munmap(memory + 2 * page, page) :
			     mprotect(memory + 2 * page, page, protection),
		     "spoil");
	expect(!ibv_reg_mr(pd, memory, 3 * page, FULL_ACCESS), EFAULT);
}

static void not_mapped(void)
{
	register_spoilt(PROT_NONE, true);
}

static void not_writable(void)
{
	register_spoilt(PROT_READ, false);
}

static void no_access(void)
{
	register_spoilt(PROT_NONE, false);
}

/* The first page of physical memory is mapped as a device's registers are. */
static void device_memory(void)
{
	char *memory = map(page, PROT_READ, MAP_SHARED, open("/dev/mem", O_RDONLY));

	expect(!ibv_reg_mr(pd, memory, page, 0), EFAULT);
}

/* EFAULT from a mapping that looks sound: the file is too short for it. */
static void beyond_file(void)
{
	char *memory = map(page, PROT_READ | PROT_WRITE, MAP_SHARED, memfd_create("empty", 0));

	expect(!ibv_reg_mr(pd, memory, page, FULL_ACCESS), EFAULT);
}

/* The library would not ask the kernel. */
static void no_dmabuf(void)
{
	expect(uverbs_reg_dmabuf_mr(context->cmd_fd, RDMA_DRIVER_RXE, (int)pd->handle, page) < 0,
	       EOPNOTSUPP);
}

/* EINVAL from the core, for remote writes without local ones. */
static void bad_access(void)
{
	static char memory[64];

	for (size_t i = 0; i < count; i++)
		expect(!ibv_reg_mr(pd, memory, sizeof(memory), IBV_ACCESS_REMOTE_WRITE), EINVAL);
}

static void open_files(void)
{
	while (ibv_create_comp_channel(context))
		;
	expect(true, EMFILE);
}

static struct ibv_qp *new_qp(void)
{
	return must(create_qp(pd, cq, NULL, IBV_QPT_RC, 4), "create QP");
}

static void modify_wrongly(enum ibv_qp_state state, int mask)
{
	struct ibv_qp_attr attr = { .qp_state = state, .port_num = PORT };

	expect(ibv_modify_qp(new_qp(), &attr, IBV_QP_STATE | mask), EINVAL);
}

static void missing_attrs(void)
{
	modify_wrongly(IBV_QPS_INIT, IBV_QP_PORT);
}

static void extra_attrs(void)
{
	modify_wrongly(IBV_QPS_INIT,
		       IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS | IBV_QP_SQ_PSN);
}

static void no_such_step(void)
{
	modify_wrongly(IBV_QPS_RTS, 0);
}

static void too_many_sges(void)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 999 },
		.qp_type = IBV_QPT_RC,
	};

	expect(!ibv_create_qp(pd, &attr), EINVAL);
}

static void connect_to_peer(void)
{
	struct ibv_qp *qp = new_qp();

	init_qp(qp);
	if (!try_connect_qp(qp, peer, qp->qp_num, (struct connection){ .mtu = IBV_MTU_1024 }))
		errx(1, "the peer was found");
}

/* As a library would that is newer than the kernel. */
static void unknown_method(void)
{
	struct ib_uverbs_ioctl_hdr header = { sizeof(header), .object_id = 0x1007,
					      .method_id = 0x1003, .driver_id = RDMA_DRIVER_RXE };

	expect(ioctl(context->cmd_fd, RDMA_VERBS_IOCTL, &header), EPROTONOSUPPORT);
}

static void unreadable_call(void)
{
	for (size_t i = 0; i < count; i++)
		expect(ioctl(context->cmd_fd, RDMA_VERBS_IOCTL, NULL), EFAULT);
}

/* Ends with two PDs. */
static void busy_pd(void)
{
	must(ibv_reg_mr(pd, &page, sizeof(page), 0), "register");
	for (size_t i = 0; i < count; i++)
		expect(ibv_dealloc_pd(pd), EBUSY);
	must(ibv_alloc_pd(context), "allocate PD");
}

static struct ibv_qp *self_connected(struct ibv_qp *qp)
{
	init_qp(qp);
	connect_qp(qp, own_address(context), qp->qp_num);
	return qp;
}

static void post(struct ibv_qp *qp, struct ibv_send_wr request)
{
	struct ibv_send_wr *refused;

	request.send_flags |= IBV_SEND_SIGNALED;
	must_succeed(ibv_post_send(qp, &request, &refused), "post");
}

static void await_event(enum ibv_event_type type)
{
	struct ibv_async_event event;

	do
		must_succeed(ibv_get_async_event(context, &event), "get an event");
	while (event.event_type != type);
}

static void await_error(struct ibv_qp *qp)
{
	for (struct ibv_qp_attr attr = {}; attr.qp_state != IBV_QPS_ERR; usleep(1000))
		must_succeed(ibv_query_qp(qp, &attr, IBV_QP_STATE, &(struct ibv_qp_init_attr){}),
			     "query");
}

static void write_with_keys(bool is_lkey_right)
{
	static char memory[64];
	struct ibv_mr *mr = must(ibv_reg_mr(pd, memory, sizeof(memory), FULL_ACCESS), "register");
	struct ibv_sge buffer = { (uintptr_t)memory, sizeof(memory), mr->lkey ^ !is_lkey_right };
	struct ibv_qp *sender = new_qp(), *receiver = new_qp();

	init_qp(sender);
	init_qp(receiver);
	connect_qp(sender, own_address(context), receiver->qp_num);
	connect_qp(receiver, own_address(context), sender->qp_num);
	post(sender, (struct ibv_send_wr){ .sg_list = &buffer,
					   .num_sge = 1,
					   .opcode = IBV_WR_RDMA_WRITE,
					   .wr.rdma = { (uintptr_t)memory, mr->rkey ^ 1 } });
	await_error(sender);
	if (is_lkey_right)
		await_error(receiver);
}

/* Sends to a QP that does not exist. */
static void no_answer(void)
{
	struct ibv_qp *qp = new_qp();

	init_qp(qp);
	connect_qp_with(qp, own_address(context), 9999,
			(struct connection){ IBV_MTU_1024, .timeout = 8, .retries = 1 });
	post(qp, (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE });
	await_error(qp);
}

static void wrong_rkey(void)
{
	write_with_keys(true);
}

static void wrong_lkey(void)
{
	write_with_keys(false);
}

static void cq_overrun(void)
{
	struct ibv_qp *qp =
		self_connected(must(create_qp(pd, cq, NULL, IBV_QPT_RC, 64), "create QP"));

	for (int i = 0; i <= cq->cqe; i++)
		post(qp, (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE });
	await_event(IBV_EVENT_CQ_ERR);
}

static void srq_limit(void)
{
	struct ibv_srq_init_attr size = { .attr = { .max_wr = 4, .max_sge = 1 } };
	struct ibv_srq *srq = must(ibv_create_srq(pd, &size), "create SRQ");
	struct ibv_recv_wr empty = {}, *refused;

	must_succeed(ibv_post_srq_recv(srq, &empty, &refused), "post");
	must_succeed(ibv_modify_srq(srq, &(struct ibv_srq_attr){ .srq_limit = 2 }, IBV_SRQ_LIMIT),
		     "arm SRQ");
	post(self_connected(must(create_qp(pd, cq, srq, IBV_QPT_RC, 4), "create QP")),
	     (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
	await_event(IBV_EVENT_SRQ_LIMIT_REACHED);
}

/* Not a mistake, but the one event of a QP that soft RoCE raises. */
static void drain(void)
{
	struct ibv_qp *qp = self_connected(new_qp());

	move_qp(qp, IBV_QPS_SQD);
	post(qp, (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE });
	await_event(IBV_EVENT_SQ_DRAINED);
}

/* Listens on port 7474 of every address, and turns the first client away. */
static void reject(void)
{
	const struct rdma_addrinfo hints = { .ai_flags = RAI_PASSIVE,
					     .ai_port_space = RDMA_PS_TCP };
	struct rdma_cm_id *listener, *client;
	struct rdma_addrinfo *address;

	must_succeed(rdma_getaddrinfo(NULL, "7474", &hints, &address), "resolve");
	must_succeed(rdma_create_ep(&listener, address, NULL, NULL), "bind");
	must_succeed(rdma_listen(listener, 1), "listen");
	announce_ready();
	must_succeed(rdma_get_request(listener, &client), "wait for a client");
	must_succeed(rdma_reject(client, "secret", 6), "reject");
}

static const struct mistake {
	const char *name;
	void (*make)(void);
} mistakes[] = {
	{ "not-mapped", not_mapped },
	{ "not-writable", not_writable },
	{ "no-access", no_access },
	{ "device-memory", device_memory },
	{ "beyond-file", beyond_file },
	{ "no-dmabuf", no_dmabuf },
	{ "bad-access", bad_access },
	{ "open-files", open_files },
	{ "missing-attrs", missing_attrs },
	{ "extra-attrs", extra_attrs },
	{ "no-such-step", no_such_step },
	{ "too-many-sges", too_many_sges },
	{ "connect", connect_to_peer },
	{ "unknown-method", unknown_method },
	{ "unreadable-call", unreadable_call },
	{ "busy-pd", busy_pd },
	{ "no-answer", no_answer },
	{ "wrong-rkey", wrong_rkey },
	{ "wrong-lkey", wrong_lkey },
	{ "cq-overrun", cq_overrun },
	{ "srq-limit", srq_limit },
	{ "drain", drain },
	{ "reject", reject },
};

static void parse_pair(const char *word, const char *value)
{
	if (strcmp(word, "count") == 0)
		count = parse_number(value);
	else if (strcmp(word, "gid") == 0)
		peer.grh.sgid_index = parse_number(value);
	else if (strcmp(word, "peer") != 0 || inet_pton(AF_INET6, value, &peer.grh.dgid) != 1)
		errx(1, "%s", usage);
}

int main(int argc, char **argv)
{
	const struct mistake *mistake = mistakes, *end = mistakes + ARRAY_SIZE(mistakes);

	while (argc > 1 && mistake < end && strcmp(mistake->name, argv[1]) != 0)
		mistake++;
	if (argc < 2 || mistake == end)
		errx(1, "%s", usage);
	parse_pairs(argc - 1, argv + 1, parse_pair, usage);
	page = getpagesize();
	context = must(ibv_open_device(find_device("rxe0")), "open device");
	pd = must(ibv_alloc_pd(context), "allocate PD");
	cq = must(ibv_create_cq(context, 4, NULL, NULL, 0), "create CQ");
	mistake->make();
	return 0;
}
