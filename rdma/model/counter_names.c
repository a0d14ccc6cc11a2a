// SPDX-License-Identifier: GPL-2.0-only
#include "model/statistic.h"

#include <fnmatch.h>
#include <search.h>

/* Patterns, of which the first match counts. */
static const struct meaning meanings[] = {
	{ "port_xmit_data", CLASS_TX_BYTES, .in_words = true },
	{ "port_rcv_data", CLASS_RX_BYTES, .in_words = true },
	{ "@(sent|tx|rdma_tx)_bytes?(_cnt)", .class = CLASS_TX_BYTES },
	{ "@(rcvd|rx|rdma_rx)_bytes?(_cnt)", .class = CLASS_RX_BYTES },
	{ "@(port_xmit|sent|tx|rdma_tx)_@(packets|pkts|pkt)?(_cnt)", .class = CLASS_TX_PACKETS },
	{ "@(port_rcv|rcvd|rx|rdma_rx)_@(packets|pkts|pkt)?(_cnt)", .class = CLASS_RX_PACKETS },
	{ "ip[46]OutOctets", CLASS_TX_BYTES, .is_share = true },
	{ "ip[46]InOctets", CLASS_RX_BYTES, .is_share = true },
	{ "ip[46]OutPkts", CLASS_TX_PACKETS, .is_share = true },
	{ "ip[46]InPkts", CLASS_RX_PACKETS, .is_share = true },
	{ "tx_rdma_[um]cast_bytes", CLASS_TX_BYTES, .is_share = true },
	{ "rx_rdma_[um]cast_bytes", CLASS_RX_BYTES, .is_share = true },
	{ "tx_rdma_[um]cast_pkts", CLASS_TX_PACKETS, .is_share = true },
	{ "rx_rdma_[um]cast_pkts", CLASS_RX_PACKETS, .is_share = true },
	{ "port_xmit_wait", .class = CLASS_WAIT },
	{ "*@(cnp|ecn)*", .class = CLASS_CONGESTION },
	{ "cc_rx_ce_pkts", .class = CLASS_CONGESTION },

	/* These also count the work that is flushed when a healthy job closes its QPs. */
	{ "*_cqe_@(err|error|flush|flush_error)", .class = CLASS_OTHER },
	{ "[rs]q_num_wrfe", .class = CLASS_OTHER },
	/* The same events as another counter, in bytes or for one virtual lane. */
	{ "*@(retrans|retx)_bytes", .class = CLASS_OTHER },
	{ "XmitDscdVl*", .class = CLASS_OTHER },

	/* Words that mean trouble in any driver's names. */
	{ "*@(_err|error|discard|drop|exceed|invalid|mismatch|malformed)*", .class = CLASS_ERRORS },
	{ "*@(retrans|retx|resend|timeout|rnr|nak|out_of_|dup_|duplicate)*",
	  .class = CLASS_ERRORS },
	{ "@(link_downed|rx_icrc_encapsulated)", .class = CLASS_ERRORS },
	/* bnxt_re */
	{ "@(res_*@(no_perm|oflow|unsup|unaligned)*|missing_resp)", .class = CLASS_ERRORS },
	/* efa */
	{ "@(unresponsive|impaired)_remote_*", .class = CLASS_ERRORS },
	/* hfi1, which ends the name of a 32-bit counter with its width */
	{ "@(*Err|TxInvalLen|TxUnderrun|UnknownFrame|RcDupRew|RdmaSeq|RcvHdrOvr*)",
	  .class = CLASS_ERRORS },
	{ "@(SwLinkDown|XmitDscd)?(,32)", .class = CLASS_ERRORS },
	/* ionic, with its firmware's spelling */
	{ "re?(s)[pq]_rx_*@(inval|outof|outouf)_*", .class = CLASS_ERRORS },
	/* irdma */
	{ "@(ip[46]InTruncatedPkts|ip[46]OutNoRoutes|RTO|Rcvd Out of order packets)",
	  .class = CLASS_ERRORS },
	/* mana */
	{ "responder_oos", .class = CLASS_ERRORS },
	/* mlx4 */
	{ "@([rs]q_num_*|num_cqovf)", .class = CLASS_ERRORS },
	{ "*", .class = CLASS_OTHER },
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct meaning *)a)->name, ((const struct meaning *)b)->name);
}

static void forget(void *known)
{
	tdestroy(*(void **)known, free);
}

const struct meaning *meaning_of(struct host *host, const char *name)
{
	static const struct cache_type cache = { sizeof(void *), forget, CACHE_FOR_EVER };
	void **known = host_cache(host, &cache);
	struct meaning **found = tfind(&(struct meaning){ .name = name }, known, compare_names);
	const struct meaning *pattern = meanings;
	struct meaning *meaning;

	if (found)
		return *found;
	while (fnmatch(pattern->name, name, FNM_EXTMATCH | FNM_CASEFOLD) == FNM_NOMATCH)
		pattern++;
	meaning = xcalloc(1, sizeof(*meaning) + strlen(name) + 1);
	*meaning = *pattern;
	meaning->name = memcpy(meaning + 1, name, strlen(name));
	must_allocate(tsearch(meaning, known, compare_names));
	return meaning;
}
