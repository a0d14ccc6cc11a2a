// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sends a known number of messages between pairs of QPs on one port, and
 * checks every byte that arrives. It sleeps while it waits, so one CPU is
 * enough. Each line of output is a step that a test can wait for:
 *
 *   ready pid 160 senders 17,19 receivers 18,20
 *   pair 17 18 messages 100 bytes 409600        (after a run, for each pair)
 *   done messages 200 bytes 819200 usec 51234
 *
 * The sender is the QP that posts the work, so for READ the data flows from the
 * receiver. A failed completion or a wrong byte ends it with status 1.
 */
#include <err.h>
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#define PORT 1
#define QKEY 0x11111111
#define GRH_BYTES 40
#define POLL_BATCH 64

static const char usage[] =
	"usage: traffic [OPTIONS]\n"
	"  -d DEVICE           default rxe0\n"
	"  -g GID_INDEX        default 1\n"
	"  -t rc|uc|ud         default rc\n"
	"  -o send|write|read  default send\n"
	"  -q PAIRS            default 1\n"
	"  -n MESSAGES         for each pair, default 100; 0: until SIGTERM\n"
	"  -s BYTES            of a message, default 1024\n"
	"  -w MESSAGES         in flight on each pair, default 8\n"
	"  -r RETRY_COUNT      default 6\n"
	"  -T TIMEOUT          4.096 us * 2^TIMEOUT, default 20; 0: none\n"
	"  -H                  hold the QPs until SIGTERM; run on each SIGUSR1\n"
	"  -x                  do not write or check the data";

static struct {
	const char *device;
	enum ibv_qp_type type;
	enum ibv_wr_opcode opcode;
	uint32_t gid_index, pairs, messages, size, window, retries, timeout;
	bool hold, unchecked;
} opt = {
	.device = "rxe0",
	.type = IBV_QPT_RC,
	.opcode = IBV_WR_SEND,
	.gid_index = 1,
	.pairs = 1,
	.messages = 100,
	.size = 1024,
	.window = 8,
	.retries = 6,
	.timeout = 20,
};

/* The counts are of the present run. Message N uses slot N % window. */
struct pair {
	struct ibv_qp *sender, *receiver;
	uint64_t posted, sent, received, finished;
};

static struct pair *pairs;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_mr *mr;
static struct ibv_ah *ah;
static struct ibv_ah_attr own_address;
static enum ibv_mtu mtu;
static int signals;

static void *need(void *object, const char *what)
{
	if (!object)
		err(1, "%s", what);
	return object;
}

static void check(int error, const char *what)
{
	if (error)
		errx(1, "%s: %s", what, strerror(error));
}

static uint32_t number(const char *text, uint32_t min, uint32_t max)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (end == text || *end || value < min || value > max)
		errx(1, "'%s' is not a number from %u to %u", text, min, max);
	return (uint32_t)value;
}

static size_t choice(const char *text, const char *const names[3])
{
	for (size_t i = 0; i < 3; i++)
		if (!strcmp(text, names[i]))
			return i;
	errx(1, "'%s' is not %s, %s or %s", text, names[0], names[1], names[2]);
}

static void parse_options(int argc, char **argv)
{
	static const char *const type_names[] = { "rc", "uc", "ud" };
	static const enum ibv_qp_type types[] = { IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD };
	static const char *const opcode_names[] = { "send", "write", "read" };
	static const enum ibv_wr_opcode opcodes[] = { IBV_WR_SEND, IBV_WR_RDMA_WRITE,
						      IBV_WR_RDMA_READ };
	int letter;

	while ((letter = getopt(argc, argv, "d:g:t:o:q:n:s:w:r:T:Hx")) != -1) {
		switch (letter) {
		case 'd':
			opt.device = optarg;
			break;
		case 'g':
			opt.gid_index = number(optarg, 0, UINT8_MAX);
			break;
		case 't':
			opt.type = types[choice(optarg, type_names)];
			break;
		case 'o':
			opt.opcode = opcodes[choice(optarg, opcode_names)];
			break;
		case 'q':
			opt.pairs = number(optarg, 1, 1 << 16);
			break;
		case 'n':
			opt.messages = number(optarg, 0, UINT32_MAX);
			break;
		case 's':
			opt.size = number(optarg, 1, 1 << 30);
			break;
		case 'w':
			opt.window = number(optarg, 1, 128);
			break;
		case 'r':
			opt.retries = number(optarg, 0, 7);
			break;
		case 'T':
			opt.timeout = number(optarg, 0, 31);
			break;
		case 'H':
			opt.hold = true;
			break;
		case 'x':
			opt.unchecked = true;
			break;
		default:
			errx(1, "%s", usage);
		}
	}
	if (optind < argc)
		errx(1, "%s", usage);
	if ((opt.type == IBV_QPT_UD && opt.opcode != IBV_WR_SEND) ||
	    (opt.type == IBV_QPT_UC && opt.opcode == IBV_WR_RDMA_READ))
		errx(1, "this type of QP lacks that operation");
	/* UC has no acknowledgement, so only the receiver knows of arrival. */
	if (opt.type == IBV_QPT_UC && opt.opcode == IBV_WR_RDMA_WRITE)
		opt.opcode = IBV_WR_RDMA_WRITE_WITH_IMM;
}

static bool uses_receives(void)
{
	return opt.opcode == IBV_WR_SEND || opt.opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

/* A slot is the source, room for a UD header, and the destination. */
static size_t slot_bytes(void)
{
	return 2 * (size_t)opt.size + GRH_BYTES;
}

static uint8_t *source(const struct pair *pair, uint64_t message)
{
	size_t slot = (size_t)(pair - pairs) * opt.window + message % opt.window;

	return (uint8_t *)mr->addr + slot * slot_bytes();
}

static uint8_t *destination(const struct pair *pair, uint64_t message)
{
	return source(pair, message) + opt.size + GRH_BYTES;
}

static void open_device(void)
{
	struct ibv_device **device = need(ibv_get_device_list(NULL), "devices");
	size_t slots = (size_t)opt.pairs * opt.window;
	struct ibv_comp_channel *channel;
	struct ibv_context *context;
	struct ibv_port_attr port;

	while (*device && strcmp(ibv_get_device_name(*device), opt.device) != 0)
		device++;
	if (!*device)
		errx(1, "no device %s", opt.device);
	context = need(ibv_open_device(*device), opt.device);
	check(ibv_query_port(context, PORT, &port), "query port");
	mtu = port.active_mtu;

	own_address.is_global = 1;
	own_address.port_num = PORT;
	own_address.grh.hop_limit = 1;
	own_address.grh.sgid_index = (uint8_t)opt.gid_index;
	if (ibv_query_gid(context, PORT, (int)opt.gid_index, &own_address.grh.dgid))
		err(1, "GID %u", opt.gid_index);

	pd = need(ibv_alloc_pd(context), "PD");
	channel = need(ibv_create_comp_channel(context), "channel");
	cq = need(ibv_create_cq(context, (int)(2 * slots), NULL, channel, 0), "CQ");
	mr = need(ibv_reg_mr(pd, need(calloc(slots, slot_bytes()), "buffer"), slots * slot_bytes(),
			     IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
				     IBV_ACCESS_REMOTE_READ),
		  "MR");
	if (opt.type == IBV_QPT_UD)
		ah = need(ibv_create_ah(pd, &own_address), "AH");
}

static struct ibv_qp *create_qp(void)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { opt.window, opt.window, 1, 1, 0 },
		.qp_type = opt.type,
		.sq_sig_all = 1,
	};

	return need(ibv_create_qp(pd, &attr), "QP");
}

static void connect_qp(struct ibv_qp *qp, const struct ibv_qp *peer)
{
	struct ibv_qp_attr attr = {
		.port_num = PORT,
		.qkey = QKEY,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
		.ah_attr = own_address,
		.path_mtu = mtu,
		.dest_qp_num = peer->qp_num,
		.max_rd_atomic = (uint8_t)opt.window,
		.max_dest_rd_atomic = (uint8_t)opt.window,
		.min_rnr_timer = 12,
		.timeout = (uint8_t)opt.timeout,
		.retry_cnt = (uint8_t)opt.retries,
	};
	int init = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT;
	int rtr = IBV_QP_STATE;
	int rts = IBV_QP_STATE | IBV_QP_SQ_PSN;

	if (opt.type == IBV_QPT_UD) {
		init |= IBV_QP_QKEY;
	} else {
		init |= IBV_QP_ACCESS_FLAGS;
		rtr |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	}
	if (opt.type == IBV_QPT_RC) {
		rtr |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
		rts |= IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
		       IBV_QP_RNR_RETRY;
	}
	attr.qp_state = IBV_QPS_INIT;
	check(ibv_modify_qp(qp, &attr, init), "INIT");
	attr.qp_state = IBV_QPS_RTR;
	check(ibv_modify_qp(qp, &attr, rtr), "RTR");
	attr.qp_state = IBV_QPS_RTS;
	check(ibv_modify_qp(qp, &attr, rts), "RTS");
}

static void create_pairs(void)
{
	pairs = need(calloc(opt.pairs, sizeof(*pairs)), "pairs");
	for (struct pair *pair = pairs; pair < pairs + opt.pairs; pair++) {
		pair->sender = create_qp();
		pair->receiver = create_qp();
		connect_qp(pair->sender, pair->receiver);
		connect_qp(pair->receiver, pair->sender);
	}

	printf("ready pid %d senders", getpid());
	for (uint32_t i = 0; i < opt.pairs; i++)
		printf("%c%u", i ? ',' : ' ', pairs[i].sender->qp_num);
	printf(" receivers");
	for (uint32_t i = 0; i < opt.pairs; i++)
		printf("%c%u", i ? ',' : ' ', pairs[i].receiver->qp_num);
	printf("\n");
}

/* No two words of any messages are alike, so stale or misplaced data shows. */
static void fill(uint8_t *data)
{
	static uint64_t word;

	for (size_t at = 0; at < opt.size; at += sizeof(word)) {
		word += 0x9e3779b97f4a7c15;
		if (opt.size - at >= sizeof(word))
			memcpy(data + at, &word, sizeof(word));
		else
			memcpy(data + at, &word, opt.size - at);
	}
}

static void post_receive(const struct pair *pair)
{
	uint32_t header = opt.type == IBV_QPT_UD ? GRH_BYTES : 0;
	struct ibv_sge sge = {
		.addr = (uintptr_t)(destination(pair, pair->posted) - header),
		.length = opt.size + header,
		.lkey = mr->lkey,
	};
	struct ibv_recv_wr *bad, wr = {
		.wr_id = (uint64_t)(pair - pairs),
		.sg_list = &sge,
		.num_sge = 1,
	};

	check(ibv_post_recv(pair->receiver, &wr, &bad), "post receive");
}

static void post_message(struct pair *pair)
{
	uint8_t *from = source(pair, pair->posted);
	uint8_t *to = destination(pair, pair->posted);
	bool pulls = opt.opcode == IBV_WR_RDMA_READ;
	struct ibv_sge sge = {
		.addr = (uintptr_t)(pulls ? to : from),
		.length = opt.size,
		.lkey = mr->lkey,
	};
	struct ibv_send_wr *bad, wr = {
		.wr_id = (uint64_t)(pair - pairs),
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = opt.opcode,
	};

	if (opt.type == IBV_QPT_UD) {
		wr.wr.ud.ah = ah;
		wr.wr.ud.remote_qpn = pair->receiver->qp_num;
		wr.wr.ud.remote_qkey = QKEY;
	} else {
		wr.wr.rdma.remote_addr = (uintptr_t)(pulls ? from : to);
		wr.wr.rdma.rkey = mr->rkey;
	}
	if (!opt.unchecked)
		fill(from);
	if (uses_receives())
		post_receive(pair);
	check(ibv_post_send(pair->sender, &wr, &bad), "post send");
	pair->posted++;
}

static void fill_window(struct pair *pair)
{
	while (pair->posted - pair->finished < opt.window &&
	       (!opt.messages || pair->posted < opt.messages))
		post_message(pair);
}

/* Returns whether the completion was the last one of a message. */
static bool complete(const struct ibv_wc *wc)
{
	struct pair *pair = &pairs[wc->wr_id];
	uint64_t message = pair->finished;

	if (wc->status != IBV_WC_SUCCESS)
		errx(1, "QP %u: %s", wc->qp_num, ibv_wc_status_str(wc->status));
	if (wc->opcode & IBV_WC_RECV)
		pair->received++;
	else
		pair->sent++;
	if (pair->sent == message || (uses_receives() && pair->received == message))
		return false;

	if (!opt.unchecked &&
	    memcmp(source(pair, message), destination(pair, message), opt.size) != 0)
		errx(1, "QP %u: message %" PRIu64 " is corrupt", pair->sender->qp_num, message);
	pair->finished++;
	fill_window(pair);
	return true;
}

static uint32_t next_signal(void)
{
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) != sizeof(info))
		err(1, "read signal");
	return info.ssi_signo;
}

/* Waits for a completion event, for @timeout ms. Returns false on SIGTERM. */
static bool await_completion(int timeout)
{
	struct pollfd fds[] = {
		{ .fd = signals, .events = POLLIN },
		{ .fd = cq->channel->fd, .events = POLLIN },
	};
	struct ibv_cq *event_cq;
	void *unused;

	if (poll(fds, 2, timeout) < 0)
		err(1, "poll");
	if (fds[1].revents) {
		if (ibv_get_cq_event(cq->channel, &event_cq, &unused))
			err(1, "CQ event");
		ibv_ack_cq_events(cq, 1);
		check(ibv_req_notify_cq(cq, 0), "arm CQ");
	}
	return !fds[0].revents || next_signal() == SIGUSR1;
}

static uint64_t now_usec(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

/* Returns false if SIGTERM cut the run short. */
static bool run(void)
{
	uint64_t goal = opt.messages ? (uint64_t)opt.messages * opt.pairs : UINT64_MAX;
	uint64_t start = now_usec(), finished = 0, usec;
	bool go_on = true;

	check(ibv_req_notify_cq(cq, 0), "arm CQ");
	for (struct pair *pair = pairs; pair < pairs + opt.pairs; pair++) {
		pair->posted = pair->sent = pair->received = pair->finished = 0;
		fill_window(pair);
	}
	for (int polled = 0; go_on && finished < goal;) {
		struct ibv_wc wc[POLL_BATCH];

		/* A full batch may have left completions that raise no event. */
		go_on = await_completion(polled == POLL_BATCH ? 0 : -1);
		polled = ibv_poll_cq(cq, POLL_BATCH, wc);
		if (polled < 0)
			errx(1, "cannot poll the CQ");
		for (int i = 0; i < polled; i++)
			finished += complete(&wc[i]);
	}
	usec = now_usec() - start;

	for (const struct pair *pair = pairs; pair < pairs + opt.pairs; pair++)
		printf("pair %u %u messages %" PRIu64 " bytes %" PRIu64 "\n", pair->sender->qp_num,
		       pair->receiver->qp_num, pair->finished, pair->finished * opt.size);
	printf("done messages %" PRIu64 " bytes %" PRIu64 " usec %" PRIu64 "\n", finished,
	       finished * opt.size, usec);
	return go_on;
}

static void catch_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGINT);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signals = signalfd(-1, &set, 0);
	if (signals < 0)
		err(1, "signalfd");
}

int main(int argc, char **argv)
{
	parse_options(argc, argv);
	setlinebuf(stdout);
	catch_signals();
	open_device();
	create_pairs();

	if (!opt.hold)
		run();
	while (opt.hold && next_signal() == SIGUSR1 && run())
		;
	return 0;
}
