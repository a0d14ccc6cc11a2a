// SPDX-License-Identifier: GPL-2.0-only
#include "survey/counter_names.h"

#include <fnmatch.h>
#include <search.h>

/* Patterns, of which the first match counts. */
static const struct meaning meanings[] = {
	{ "port_xmit_data", SIGNAL_TX_BYTES, .in_words = true },
	{ "port_rcv_data", SIGNAL_RX_BYTES, .in_words = true },
	{ "@(sent|tx|rdma_tx)_bytes?(_cnt)", .signal = SIGNAL_TX_BYTES },
	{ "@(rcvd|rx|rdma_rx)_bytes?(_cnt)", .signal = SIGNAL_RX_BYTES },
	{ "@(port_xmit|sent|tx|rdma_tx)_@(packets|pkts|pkt)?(_cnt)", .signal = SIGNAL_TX_PACKETS },
	{ "@(port_rcv|rcvd|rx|rdma_rx)_@(packets|pkts|pkt)?(_cnt)", .signal = SIGNAL_RX_PACKETS },
	{ "ip[46]OutOctets", SIGNAL_TX_BYTES, .is_share = true },
	{ "ip[46]InOctets", SIGNAL_RX_BYTES, .is_share = true },
	{ "ip[46]OutPkts", SIGNAL_TX_PACKETS, .is_share = true },
	{ "ip[46]InPkts", SIGNAL_RX_PACKETS, .is_share = true },
	{ "tx_rdma_[um]cast_bytes", SIGNAL_TX_BYTES, .is_share = true },
	{ "rx_rdma_[um]cast_bytes", SIGNAL_RX_BYTES, .is_share = true },
	{ "tx_rdma_[um]cast_pkts", SIGNAL_TX_PACKETS, .is_share = true },
	{ "rx_rdma_[um]cast_pkts", SIGNAL_RX_PACKETS, .is_share = true },
	{ "port_xmit_wait", .signal = SIGNAL_WAIT },
	{ "*@(cnp|ecn)*", .signal = SIGNAL_CONGESTION },
	{ "cc_rx_ce_pkts", .signal = SIGNAL_CONGESTION },

	/* These also count the work that is flushed when a healthy job closes its QPs. */
	{ "*_cqe_@(err|error|flush|flush_error)", .signal = SIGNAL_OTHER },
	{ "[rs]q_num_wrfe", .signal = SIGNAL_OTHER },
	/* The same events as another counter, in bytes or for one virtual lane. */
	{ "*@(retrans|retx)_bytes", .signal = SIGNAL_OTHER },
	{ "XmitDscdVl*", .signal = SIGNAL_OTHER },

	/* Words that mean trouble in any driver's names. */
	{ "*@(_err|error|discard|drop|exceed|invalid|mismatch|malformed)*",
	  .signal = SIGNAL_ERRORS },
	{ "*@(retrans|retx|resend|timeout|rnr|nak|out_of_|dup_|duplicate)*",
	  .signal = SIGNAL_ERRORS },
	{ "@(link_downed|rx_icrc_encapsulated)", .signal = SIGNAL_ERRORS },
	/* bnxt_re */
	{ "@(res_*@(no_perm|oflow|unsup|unaligned)*|missing_resp)", .signal = SIGNAL_ERRORS },
	/* efa */
	{ "@(unresponsive|impaired)_remote_*", .signal = SIGNAL_ERRORS },
	/* hfi1, which ends the name of a 32-bit counter with its width */
	{ "@(*Err|TxInvalLen|TxUnderrun|UnknownFrame|RcDupRew|RdmaSeq|RcvHdrOvr*)",
	  .signal = SIGNAL_ERRORS },
	{ "@(SwLinkDown|XmitDscd)?(,32)", .signal = SIGNAL_ERRORS },
	/* ionic, with its firmware's spelling */
	{ "re?(s)[pq]_rx_*@(inval|outof|outouf)_*", .signal = SIGNAL_ERRORS },
	/* irdma */
	{ "@(ip[46]InTruncatedPkts|ip[46]OutNoRoutes|RTO|Rcvd Out of order packets)",
	  .signal = SIGNAL_ERRORS },
	/* mana */
	{ "responder_oos", .signal = SIGNAL_ERRORS },
	/* mlx4 */
	{ "@([rs]q_num_*|num_cqovf)", .signal = SIGNAL_ERRORS },
	{ "*", .signal = SIGNAL_OTHER },
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct meaning *)a)->name, ((const struct meaning *)b)->name);
}

const struct meaning *meaning_of(const char *name)
{
	static void *known;
	struct meaning **found = tfind(&(struct meaning){ .name = name }, &known, compare_names);
	const struct meaning *pattern = meanings;
	struct meaning *meaning;

	if (found)
		return *found;
	while (fnmatch(pattern->name, name, FNM_EXTMATCH | FNM_CASEFOLD) == FNM_NOMATCH)
		pattern++;
	meaning = xmemdup(pattern, sizeof(*pattern));
	meaning->name = xstrdup(name);
	must_allocate(tsearch(meaning, &known, compare_names));
	return meaning;
}
