// SPDX-License-Identifier: GPL-2.0-only
/* The drivers' names are those of Linux 7.3, in the files named below drivers/infiniband/. */
#include "harness/check.h"
#include "model/statistic.h"

/* A failure lists the names that mean something else. They are separated by '|'. */
#define CHECK_NAMES(class, names)                              \
	do {                                                   \
		CLEANUP(buffer_free) struct buffer wrong = {}; \
                                                               \
		find_misread(class, names, &wrong);            \
		CHECK_STR(buffer_string(&wrong), "");          \
	} while (0)

static struct host host = { .root = "" };

static void find_misread(enum counter_class class, const char *names, struct buffer *wrong)
{
	AUTO_FREE char *copy = xstrdup(names);

	for (char *rest = copy, *name; (name = strsep(&rest, "|"));)
		if (meaning_of(&host, name)->class != class)
			buffer_printf(wrong, "%s|", name);
}

/* From core/sysfs.c; qedr has only these. */
TEST(names_of_pma)
{
	CHECK_NAMES(CLASS_TX_BYTES, "port_xmit_data");
	CHECK_NAMES(CLASS_RX_BYTES, "port_rcv_data");
	CHECK_NAMES(CLASS_TX_PACKETS, "port_xmit_packets");
	CHECK_NAMES(CLASS_RX_PACKETS, "port_rcv_packets");
	CHECK_NAMES(CLASS_WAIT, "port_xmit_wait");
	CHECK_NAMES(CLASS_ERRORS,
		    "symbol_error|link_error_recovery|link_downed|port_rcv_errors|"
		    "port_rcv_remote_physical_errors|port_rcv_switch_relay_errors|"
		    "port_xmit_discards|port_xmit_constraint_errors|port_rcv_constraint_errors|"
		    "local_link_integrity_errors|excessive_buffer_overrun_errors|VL15_dropped");
	CHECK_NAMES(CLASS_OTHER, "unicast_rcv_packets|unicast_xmit_packets|multicast_rcv_packets|"
				 "multicast_xmit_packets");
}

/* From hw/bnxt_re/hw_counters.c. */
TEST(names_of_bnxt_re)
{
	CHECK_NAMES(CLASS_TX_BYTES, "tx_bytes");
	CHECK_NAMES(CLASS_RX_BYTES, "rx_bytes");
	CHECK_NAMES(CLASS_TX_PACKETS, "tx_pkts");
	CHECK_NAMES(CLASS_RX_PACKETS, "rx_pkts");
	CHECK_NAMES(CLASS_CONGESTION, "np_cnp_pkts|rp_cnp_handled|np_ecn_marked_roce_packets");
	CHECK_NAMES(CLASS_ERRORS,
		    "recoverable_errors|tx_roce_errors|tx_roce_discards|rx_roce_errors|"
		    "rx_roce_discards|local_ack_timeout_err|packet_seq_err|max_retry_exceeded|"
		    "rnr_nak_retry_err|implied_nak_seq_err|unrecoverable_err|bad_resp_err|"
		    "local_qp_op_err|local_protection_err|mem_mgmt_op_err|"
		    "req_remote_invalid_request|req_remote_access_errors|remote_op_err|"
		    "duplicate_request|res_exceed_max|resp_local_length_error|res_exceeds_wqe|"
		    "res_opcode_err|res_rx_invalid_rkey|res_rx_domain_err|res_rx_no_perm|"
		    "res_rx_range_err|res_tx_invalid_rkey|res_tx_domain_err|res_tx_no_perm|"
		    "res_tx_range_err|res_irrq_oflow|res_unsup_opcode|res_unaligned_atomic|"
		    "res_rem_inv_err|res_mem_err|res_srq_err|res_cmp_err|res_invalid_dup_rkey|"
		    "res_wqe_format_err|res_cq_load_err|res_srq_load_err|res_tx_pci_err|"
		    "res_rx_pci_err|out_of_sequence|out_of_buffer|resp_remote_access_errors");
	CHECK_NAMES(CLASS_OTHER,
		    "tx_atomic_req|tx_read_req|tx_read_resp|tx_write_req|tx_send_req|"
		    "tx_roce_only_pkts|tx_roce_only_bytes|rx_atomic_requests|rx_read_requests|"
		    "rx_read_resp|rx_write_requests|rx_send_req|rx_roce_only_pkts|"
		    "rx_roce_only_bytes|rx_roce_good_pkts|rx_roce_good_bytes|req_cqe_error|"
		    "resp_cqe_error");
}

/* From the same file in Linux 6.12. */
TEST(names_of_bnxt_re_before_its_renaming)
{
	CHECK_NAMES(CLASS_CONGESTION, "tx_cnp_pkts|rx_cnp_pkts|rx_ecn_marked_pkts");
	CHECK_NAMES(CLASS_ERRORS,
		    "to_retransmits|seq_err_naks_rcvd|rnr_naks_rcvd|missing_resp|"
		    "remote_invalid_req_err|remote_access_err|dup_req|res_length_mismatch|"
		    "oos_drop_count|rx_out_of_buffer");
	CHECK_NAMES(CLASS_OTHER,
		    "active_pds|active_qps|watermark_qps|resize_cq_cnt|pacing_reschedule|"
		    "pacing_complete|pacing_alerts|db_fifo_register");
}

/* From hw/efa/efa_verbs.c. */
TEST(names_of_efa)
{
	CHECK_NAMES(CLASS_TX_BYTES, "tx_bytes");
	CHECK_NAMES(CLASS_RX_BYTES, "rx_bytes");
	CHECK_NAMES(CLASS_TX_PACKETS, "tx_pkts");
	CHECK_NAMES(CLASS_RX_PACKETS, "rx_pkts");
	CHECK_NAMES(CLASS_ERRORS, "rx_drops|rdma_read_wr_err|rdma_write_wr_err|retrans_pkts|"
				  "retrans_timeout_events|unresponsive_remote_events|"
				  "impaired_remote_conn_events");
	CHECK_NAMES(CLASS_OTHER,
		    "send_bytes|send_wrs|recv_bytes|recv_wrs|rdma_read_wrs|rdma_read_bytes|"
		    "rdma_read_resp_bytes|rdma_write_wrs|rdma_write_bytes|rdma_write_recv_bytes|"
		    "retrans_bytes");
}

/* From hw/erdma/erdma_verbs.c. */
TEST(names_of_erdma)
{
	CHECK_NAMES(CLASS_TX_BYTES, "tx_bytes_cnt");
	CHECK_NAMES(CLASS_RX_BYTES, "rx_bytes_cnt");
	CHECK_NAMES(CLASS_TX_PACKETS, "tx_packets_cnt");
	CHECK_NAMES(CLASS_RX_PACKETS, "rx_packets_cnt");
	CHECK_NAMES(CLASS_ERRORS,
		    "tx_disable_drop_cnt|tx_bps_limit_drop_cnt|tx_pps_limit_drop_cnt|"
		    "rx_disable_drop_cnt|rx_bps_limit_drop_cnt|rx_pps_limit_drop_cnt");
	CHECK_NAMES(CLASS_OTHER, "tx_reqs_cnt");
}

/* From hw/hfi1/chip.c; its traffic comes from the PMA. */
TEST(names_of_hfi1)
{
	CHECK_NAMES(CLASS_ERRORS,
		    "TxUnVLErr|TxInvalLen|TxMMLenErr|TxUnderrun|TxDropped|TxHdrErr|SwLinkDown,32|"
		    "UnknownFrame|XmitDscd,32|XmitCstrErr|RcvCstrErr|RcResend|RnrNak|OtherNak|"
		    "RcTimeOut|PktDrop|RcSeqNak|RcDupRew|RdmaSeq|SeqNak|RcvHdrOvr0|RcvHdrOvr159|"
		    "TxLinkdownErr");
	CHECK_NAMES(CLASS_OTHER,
		    "TxFlowStall|TxPkt|TxWords|TxWait|TxFlitVL0|TxPktVL15|TxWaitVL7|RxPkt|"
		    "RxWords|SwLinkUp,32|XmitDscdVl0,32|LoopPkts|DmaWait|Unaligned|RcCrWait|"
		    "RcAcks|RcQacks|RcDelayComp");
}

/* From hw/hns/hns_roce_main.c. */
TEST(names_of_hns)
{
	CHECK_NAMES(CLASS_TX_PACKETS, "tx_pkt");
	CHECK_NAMES(CLASS_RX_PACKETS, "rx_pkt");
	CHECK_NAMES(CLASS_CONGESTION, "rx_cnp_pkt|tx_cnp_pkt|ecn_doorbell");
	CHECK_NAMES(CLASS_ERRORS, "rx_err_pkt|tx_err_pkt|trp_get_mpt_err_pkt|trp_get_irrl_err_pkt");
	CHECK_NAMES(CLASS_OTHER,
		    "rx_rc_pkt|rx_uc_pkt|rx_ud_pkt|rx_xrc_pkt|tx_rc_pkt|tx_uc_pkt|tx_ud_pkt|"
		    "tx_xrc_pkt|rx_buffer|trp_rx_sof|cq_cqe|cq_poe|cq_notify");
}

/* From its firmware, as AMD's monitoring tools read it. */
TEST(names_of_ionic)
{
	CHECK_NAMES(CLASS_TX_BYTES, "tx_rdma_ucast_bytes|tx_rdma_mcast_bytes");
	CHECK_NAMES(CLASS_RX_BYTES, "rx_rdma_ucast_bytes|rx_rdma_mcast_bytes");
	CHECK_NAMES(CLASS_TX_PACKETS, "tx_rdma_ucast_pkts|tx_rdma_mcast_pkts");
	CHECK_NAMES(CLASS_RX_PACKETS, "rx_rdma_ucast_pkts|rx_rdma_mcast_pkts");
	CHECK_NAMES(CLASS_CONGESTION, "tx_rdma_cnp_pkts|rx_rdma_cnp_pkts|rx_rdma_ecn_pkts");
	CHECK_NAMES(CLASS_ERRORS,
		    "req_rx_pkt_seq_err|req_rx_rnr_retry_err|req_rx_rmt_acc_err|"
		    "req_rx_rmt_req_err|req_rx_oper_err|req_rx_impl_nak_seq_err|"
		    "req_rx_dup_response|req_rx_inval_pkts|req_tx_loc_acc_err|"
		    "req_tx_loc_oper_err|req_tx_mem_mgmt_err|req_tx_retry_excd_err|"
		    "req_tx_loc_sgl_inv_err|resp_rx_dup_request|resp_rx_outof_buf|"
		    "resp_rx_outouf_seq|resp_rx_loc_len_err|resp_rx_inval_request|"
		    "resp_rx_loc_oper_err|resp_rx_outof_atomic|resp_tx_pkt_seq_err|"
		    "resp_tx_rmt_inval_req_err|resp_tx_rmt_acc_err|resp_tx_rmt_oper_err|"
		    "resp_tx_rnr_retry_err|resp_tx_loc_sgl_inv_err|resp_rx_s0_table_err|"
		    "resp_rx_ccl_cts_outouf_seq|tx_rdma_ack_timeout|tx_rdma_ccl_cts_ack_timeout|"
		    "tx_rdma_retx_pkts|tx_rdma_ccl_cts_retx_pkts|rx_rdma_mtu_discard_pkts");
	CHECK_NAMES(CLASS_OTHER,
		    "req_rx_cqe_err|req_rx_cqe_flush|resp_rx_cqe_err|resp_rx_cqe_flush|"
		    "tx_rdma_ccl_cts_bytes|tx_rdma_ccl_cts_pkts|rx_rdma_ccl_cts_bytes|"
		    "rx_rdma_ccl_cts_pkts|tx_rdma_retx_bytes|tx_rdma_ccl_cts_retx_bytes");
}

/* From hw/irdma/verbs.c. */
TEST(names_of_irdma)
{
	CHECK_NAMES(CLASS_TX_BYTES, "ip4OutOctets|ip6OutOctets");
	CHECK_NAMES(CLASS_RX_BYTES, "ip4InOctets|ip6InOctets");
	CHECK_NAMES(CLASS_TX_PACKETS, "ip4OutPkts|ip6OutPkts");
	CHECK_NAMES(CLASS_RX_PACKETS, "ip4InPkts|ip6InPkts");
	CHECK_NAMES(CLASS_CONGESTION, "cnpHandled|cnpIgnored|cnpSent|RxECNMrkd");
	CHECK_NAMES(CLASS_ERRORS,
		    "ip4InDiscards|ip4InTruncatedPkts|ip4OutNoRoutes|ip6InDiscards|"
		    "ip6InTruncatedPkts|ip6OutNoRoutes|rxVlanErrors|RetransSegs|InOptErrors|"
		    "InProtoErrors|RNR sent|RNR received|Nak Sequence Error|"
		    "Nak Sequence Error Implied|RTO|Rcvd Out of order packets|CRC errors");
	CHECK_NAMES(CLASS_OTHER,
		    "ip4InReasmRqd|ip4InMcastPkts|ip4OutSegRqd|ip4OutMcastPkts|ip6InReasmRqd|"
		    "ip6InMcastPkts|ip6OutSegRqd|ip6OutMcastPkts|InRdmaReads|InRdmaSends|"
		    "InRdmaWrites|OutRdmaReads|OutRdmaSends|OutRdmaWrites|RdmaBnd|RdmaInv|"
		    "ip4InMcastOctets|ip4OutMcastOctets|ip6InMcastOctets|ip6OutMcastOctets|RxUDP|"
		    "TxUDP|InSegs|OutSegs|ord limit count|ird limit count|Rx atomics|Tx atomics");
}

/* From hw/mana/counters.c. */
TEST(names_of_mana)
{
	CHECK_NAMES(CLASS_TX_BYTES, "tx_bytes");
	CHECK_NAMES(CLASS_RX_BYTES, "rx_bytes");
	CHECK_NAMES(CLASS_TX_PACKETS, "tx_packets");
	CHECK_NAMES(CLASS_RX_PACKETS, "rx_packets");
	CHECK_NAMES(CLASS_CONGESTION, "received_cnps");
	CHECK_NAMES(CLASS_ERRORS,
		    "requester_timeout|requester_oos_nak|requester_rnr_nak|responder_rnr_nak|"
		    "responder_oos|responder_dup_request|requester_implicit_nak|"
		    "requester_readresp_psn_mismatch|nak_inv_req|nak_access_error|nak_opp_error|"
		    "nak_inv_read|responder_local_len_error|requestor_local_prot_error|"
		    "responder_rem_access_error|responder_local_qp_error|responder_malformed_wqe|"
		    "general_hw_error|requester_rnr_nak_retries_exceeded|"
		    "requester_retries_exceeded|total_fatal_error|dup_rx_requests");
	CHECK_NAMES(CLASS_OTHER, "num_qps_congested|rate_inc_events|num_qps_recovered|current_rate|"
				 "rx_send_requests|rx_write_requests|rx_read_requests");
}

/* From hw/mlx4/main.c. */
TEST(names_of_mlx4)
{
	CHECK_NAMES(CLASS_ERRORS,
		    "rq_num_lle|sq_num_lle|rq_num_lqpoe|sq_num_lqpoe|rq_num_lpe|sq_num_lpe|"
		    "sq_num_mwbe|sq_num_bre|sq_num_rire|rq_num_rire|sq_num_rae|rq_num_rae|"
		    "sq_num_roe|sq_num_tree|sq_num_rree|rq_num_rnr|sq_num_rnr|rq_num_oos|"
		    "sq_num_oos|rq_num_dup|sq_num_to|num_cqovf|rq_num_udsdprd");
	CHECK_NAMES(CLASS_OTHER, "rq_num_wrfe|sq_num_wrfe");
}

/* From hw/mlx5/counters.c. */
TEST(names_of_mlx5)
{
	CHECK_NAMES(CLASS_TX_BYTES, "rdma_tx_bytes");
	CHECK_NAMES(CLASS_RX_BYTES, "rdma_rx_bytes");
	CHECK_NAMES(CLASS_TX_PACKETS, "rdma_tx_packets");
	CHECK_NAMES(CLASS_RX_PACKETS, "rdma_rx_packets");
	CHECK_NAMES(CLASS_CONGESTION,
		    "rp_cnp_ignored|rp_cnp_handled|np_ecn_marked_roce_packets|np_cnp_sent|"
		    "roce_slow_restart_cnps|cc_rx_ce_pkts|cc_rx_cnp_pkts|cc_tx_cnp_pkts");
	CHECK_NAMES(CLASS_ERRORS,
		    "out_of_buffer|out_of_sequence|duplicate_request|rnr_nak_retry_err|"
		    "packet_seq_err|implied_nak_seq_err|local_ack_timeout_err|"
		    "resp_local_length_error|req_remote_invalid_request|req_remote_access_errors|"
		    "resp_remote_access_errors|req_transport_retries_exceeded|"
		    "req_rnr_retries_exceeded|roce_adp_retrans|roce_adp_retrans_to|"
		    "rx_icrc_encapsulated");
	CHECK_NAMES(CLASS_OTHER,
		    "rx_write_requests|rx_read_requests|rx_atomic_requests|rx_dct_connect|"
		    "resp_cqe_error|req_cqe_error|resp_cqe_flush_error|req_cqe_flush_error|"
		    "roce_slow_restart|roce_slow_restart_trans");
}

/* From the same file. */
TEST(names_of_mlx5_in_switchdev_mode)
{
	CHECK_NAMES(CLASS_CONGESTION, "vport_roce_slow_restart_cnps");
	CHECK_NAMES(CLASS_ERRORS,
		    "vport_out_of_buffer|vport_out_of_sequence|vport_duplicate_request|"
		    "vport_rnr_nak_retry_err|vport_packet_seq_err|vport_implied_nak_seq_err|"
		    "vport_local_ack_timeout_err|vport_resp_local_length_error|"
		    "vport_req_remote_invalid_request|vport_req_remote_access_errors|"
		    "vport_resp_remote_access_errors|vport_req_transport_retries_exceeded|"
		    "vport_req_rnr_retries_exceeded|vport_roce_adp_retrans|"
		    "vport_roce_adp_retrans_to");
	CHECK_NAMES(CLASS_OTHER,
		    "vport_rx_write_requests|vport_rx_read_requests|vport_rx_atomic_requests|"
		    "vport_rx_dct_connect|vport_resp_cqe_error|vport_req_cqe_error|"
		    "vport_resp_cqe_flush_error|vport_req_cqe_flush_error|"
		    "vport_roce_slow_restart|vport_roce_slow_restart_trans");
}

/* From sw/rxe/rxe_hw_counters.c. */
TEST(names_of_rxe)
{
	CHECK_NAMES(CLASS_TX_BYTES, "sent_bytes");
	CHECK_NAMES(CLASS_RX_BYTES, "rcvd_bytes");
	CHECK_NAMES(CLASS_TX_PACKETS, "sent_pkts");
	CHECK_NAMES(CLASS_RX_PACKETS, "rcvd_pkts");
	CHECK_NAMES(CLASS_ERRORS,
		    "duplicate_request|out_of_seq_request|rcvd_rnr_err|send_rnr_err|rcvd_seq_err|"
		    "retry_exceeded_err|retry_rnr_exceeded_err|completer_retry_err|send_err|"
		    "link_downed");
	CHECK_NAMES(CLASS_OTHER, "ack_deferred|rdma_sends|rdma_recvs");
}

TEST(the_first_source_of_traffic_counts_and_words_become_bytes)
{
	static const struct {
		const char *name;
		enum counter_class class;
		uint64_t number;
	} cases[] = {
		{ "port_xmit_data", CLASS_TX_BYTES, 40 }, { "port_rcv_data", CLASS_RX_BYTES, 40 },
		{ "rdma_tx_bytes", CLASS_OTHER, 10 },	  { "sent_pkts", CLASS_TX_PACKETS, 10 },
		{ "out_of_buffer", CLASS_ERRORS, 10 },	  { "VL15_dropped", CLASS_ERRORS, 10 },
	};
	struct statistics statistics = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		statistics_add(&statistics, &host, cases[i].name, number_value(10));
		statistics_add(&statistics, &host, cases[i].name, number_value(99));
		statistics_settle(&statistics);
		CHECK_INT(statistics.count, i + 1);
		CHECK_INT(statistics.items[i].class, cases[i].class);
		CHECK_INT(statistics.items[i].value.number, cases[i].number);
	}
	vec_free(&statistics);
}

static uint64_t traffic_in(const char *const *names, enum counter_class class)
{
	struct statistics statistics = {};
	uint64_t total = 0;

	for (; *names; names++)
		statistics_add(&statistics, &host, *names, number_value(1));
	statistics_settle(&statistics);
	vec_for_each(statistic, &statistics)
		total += statistic->class == class ? statistic->value.number : 0;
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
	static const char *const ionic[] = { "tx_rdma_ucast_bytes", "tx_rdma_mcast_bytes",
					     "tx_rdma_retx_bytes", "rx_rdma_ucast_pkts", NULL };

	CHECK_INT(traffic_in(ionic, CLASS_TX_BYTES), 2);
	CHECK_INT(traffic_in(ionic, CLASS_RX_PACKETS), 1);
	CHECK_INT(traffic_in(irdma, CLASS_TX_BYTES), 2);
	CHECK_INT(traffic_in(irdma, CLASS_RX_PACKETS), 1);
	CHECK_INT(traffic_in(erdma, CLASS_TX_BYTES), 1);
	CHECK_INT(traffic_in(erdma, CLASS_RX_PACKETS), 1);
	CHECK_INT(traffic_in(hns, CLASS_RX_PACKETS), 1);
}
