// SPDX-License-Identifier: GPL-2.0-only
/* Packets from sequence numbers, in cases that a guest cannot bring about on demand. */
#include "base/clock.h"
#include "harness/check.h"
#include "kernel/restrack.h"
#include "model/parts.h"

#define WRAP (1 << 24)
#define RC 2

struct moment {
	struct value port_packets;
	struct qp first, second;
};

static const struct {
	struct nlattr header;
	char name[8];
} protocol = { { sizeof(protocol), RDMA_NLDEV_ATTR_DEV_PROTOCOL }, "roce" };

static const struct device device = { .attrs = { (const char *)&protocol, sizeof(protocol) } };
static const struct holding holding = { .device = &device, .thread = 1 };

static struct qp at(uint32_t psn)
{
	return (struct qp){ &holding, .port = 1, .sq_psn = psn, .type = RC, .state = QP_RTS };
}

static struct reading *reading_of(struct moment moment, uint64_t seconds)
{
	struct reading *reading = xcalloc(1, sizeof(*reading));

	moment.first.lqpn = 10;
	moment.second.lqpn = 11;
	vec_push(&reading->qps, moment.first);
	vec_push(&reading->qps, moment.second);
	*(uint64_t *)idmap_need(&reading->dump_times, device.index, sizeof(uint64_t)) =
		seconds * NSEC_PER_SEC;
	vec_push(&reading->port_packets,
		 (struct port_packets){ &device, 1, moment.port_packets, moment.port_packets });
	return reading;
}

/* Each QP's packets a second over two seconds, or its doubt as a negative number. */
static void check_rates(struct moment from, struct moment to, int64_t first, int64_t second)
{
	struct reading *before = reading_of(from, 1), *now = reading_of(to, 3);

	follow_qps(now, before);
	vec_for_each(qp, &now->qps) {
		CHECK(qp->packets_per_second.present == !qp->doubt);
		CHECK_INT(qp->doubt ? -qp->doubt : (int64_t)qp->packets_per_second.number,
			  qp == now->qps.items ? first : second);
	}
	reading_free(before);
	reading_free(now);
}

#define MOMENT(packets, first, second) ((struct moment){ number_value(packets), first, second })

TEST(a_number_that_passes_zero_still_counts)
{
	check_rates(MOMENT(5, at(WRAP - 100), at(7)), MOMENT(405, at(300), at(7)), 200, 0);
}

TEST(a_busy_port_is_no_obstacle_while_its_qps_account_for_it)
{
	check_rates(MOMENT(0, at(0), at(0)), MOMENT(30000000, at(12000000), at(10000000)), 6000000,
		    5000000);
}

TEST(room_for_a_whole_turn_gives_no_figure_not_even_zero)
{
	check_rates(MOMENT(0, at(0), at(0)), MOMENT(WRAP + 100, at(100), at(0)), -DOUBT_WRAP,
		    -DOUBT_WRAP);
	check_rates(MOMENT(0, at(0), at(0)), MOMENT(WRAP + 99, at(100), at(0)), 50, 0);
}

TEST(a_port_that_does_not_count_or_was_reset_vouches_for_nothing)
{
	check_rates(((struct moment){ {}, at(0), at(0) }), MOMENT(9, at(2), at(0)),
		    -DOUBT_NO_PORT_COUNT, -DOUBT_NO_PORT_COUNT);
	check_rates(MOMENT(100, at(0), at(0)), MOMENT(9, at(2), at(0)), -DOUBT_NO_PORT_COUNT,
		    -DOUBT_NO_PORT_COUNT);
}

TEST(a_number_that_was_set_anew_gives_no_figure)
{
	struct qp other_peer = at(20);

	other_peer.rqpn = 99;
	check_rates(MOMENT(0, at(5000), at(0)), MOMENT(100, at(0), at(100)), -DOUBT_CHANGED, 50);
	check_rates(MOMENT(0, at(0), at(0)), MOMENT(100, at(5000), at(100)), -DOUBT_CHANGED, 50);
	check_rates(MOMENT(0, at(0), at(0)), MOMENT(100, other_peer, at(80)), -DOUBT_CHANGED, 40);
	/* Either could be the one. */
	check_rates(MOMENT(0, at(0), at(0)), MOMENT(100, at(90), at(100)), -DOUBT_CHANGED,
		    -DOUBT_CHANGED);
}

TEST(a_qp_that_was_connected_meanwhile_or_has_no_number_gives_no_figure)
{
	struct qp unconnected = at(0), raw = at(0), stale = at(7);

	unconnected.state = QP_RTR;
	raw.type = QP_TYPE_RAW_PACKET;
	stale.driver = RDMA_DRIVER_I40IW;
	check_rates(MOMENT(0, stale, stale), MOMENT(100, stale, stale), -DOUBT_NO_PSN,
		    -DOUBT_NO_PSN);
	check_rates(MOMENT(0, unconnected, unconnected), MOMENT(100, at(50), unconnected),
		    -DOUBT_CHANGED, 0);
	check_rates(MOMENT(0, at(0), raw), MOMENT(100, unconnected, raw), -DOUBT_CHANGED,
		    -DOUBT_NO_PSN);
}
