// SPDX-License-Identifier: GPL-2.0-only
#include "harness/check.h"
#include "survey/statistic.h"

TEST(counters_are_known_by_their_names)
{
	static const struct statistic cases[] = {
		{ "port_xmit_data", SIGNAL_TX_BYTES, .value = { .number = 40 } },
		{ "port_rcv_data", SIGNAL_RX_BYTES, .value = { .number = 40 } },
		{ "rdma_tx_bytes", SIGNAL_OTHER,
		  .value = { .number = 10 } }, /* the port has a source */
		{ "sent_pkts", SIGNAL_TX_PACKETS, .value = { .number = 10 } },
		{ "port_rcv_packets", SIGNAL_RX_PACKETS, .value = { .number = 10 } },
		{ "unicast_rcv_packets", SIGNAL_OTHER, .value = { .number = 10 } },
		{ "port_xmit_wait", SIGNAL_WAIT, .value = { .number = 10 } },
		{ "np_cnp_sent", SIGNAL_CONGESTION, .value = { .number = 10 } },
		{ "RxECNMrkd", SIGNAL_CONGESTION, .value = { .number = 10 } },
		{ "VL15_dropped", SIGNAL_ERRORS, .value = { .number = 10 } },
		{ "out_of_buffer", SIGNAL_ERRORS, .value = { .number = 10 } },
		{ "req_cqe_flush_error", SIGNAL_OTHER, .value = { .number = 10 } },
		{ "active_qps", SIGNAL_OTHER, .value = { .number = 10 } },
		{ "ack_deferred", SIGNAL_OTHER, .value = { .number = 10 } },
		{ "send_rnr_err", SIGNAL_ERRORS, .value = { .number = 10 } },
		{ "retrans_bytes", SIGNAL_OTHER, .value = { .number = 10 } },
		{ "res_rx_no_perm", SIGNAL_ERRORS, .value = { .number = 10 } },
		{ "req_remote_invalid_request", SIGNAL_ERRORS, .value = { .number = 10 } },
		{ "page_invalidations", SIGNAL_OTHER, .value = { .number = 10 } },
	};
	struct statistics statistics = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		statistics_add(cases[i].name, number_value(10), &statistics);
		statistics_add(cases[i].name, number_value(99), &statistics);
		CHECK_INT(statistics.count, i + 1);
		CHECK_INT(statistics.items[i].signal, cases[i].signal);
		CHECK_INT(statistics.items[i].value.number, cases[i].value.number);
	}
	vec_free(&statistics);
}

static uint64_t traffic_in(const char *const *names, enum signal signal)
{
	struct statistics statistics = {};
	uint64_t total = 0;

	for (; *names; names++)
		statistics_add(*names, number_value(1), &statistics);
	vec_for_each(statistic, &statistics)
		total += statistic->signal == signal ? statistic->value.number : 0;
	vec_free(&statistics);
	return total;
}

TEST(each_driver_has_its_traffic_counted_once)
{
	static const char *const irdma[] = { "ip4OutOctets", "ip4OutMcastOctets", "ip6OutOctets",
					     "ip6InPkts", NULL };
	static const char *const erdma[] = { "tx_reqs_cnt", "tx_bytes_cnt", "rx_packets_cnt",
					     NULL };
	static const char *const hns[] = { "rx_rc_pkt", "rx_pkt", "rx_err_pkt", NULL };

	CHECK_INT(traffic_in(irdma, SIGNAL_TX_BYTES), 2);
	CHECK_INT(traffic_in(irdma, SIGNAL_RX_PACKETS), 1);
	CHECK_INT(traffic_in(erdma, SIGNAL_TX_BYTES), 1);
	CHECK_INT(traffic_in(erdma, SIGNAL_RX_PACKETS), 1);
	CHECK_INT(traffic_in(hns, SIGNAL_RX_PACKETS), 1);
}
