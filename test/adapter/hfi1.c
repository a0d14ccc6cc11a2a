// SPDX-License-Identifier: GPL-2.0-only
/*
 * An Omni-Path adapter, for having more counters than fit in an nldev reply. Follows port_cntrs
 * in drivers/infiniband/hw/hfi1/chip.c, less the counters of each virtual lane.
 */
#include "adapter.h"

/* One for each of 160 receive contexts. */
#define OVERFLOWS(tens)                                                                         \
	"RcvHdrOvr" tens "0", "RcvHdrOvr" tens "1", "RcvHdrOvr" tens "2", "RcvHdrOvr" tens "3", \
		"RcvHdrOvr" tens "4", "RcvHdrOvr" tens "5", "RcvHdrOvr" tens "6",               \
		"RcvHdrOvr" tens "7", "RcvHdrOvr" tens "8", "RcvHdrOvr" tens "9"

static const char *const names[] = {
	"TxUnVLErr",	 "TxInvalLen",	  "TxMMLenErr",	   "TxUnderrun",    "TxFlowStall",
	"TxDropped",	 "TxHdrErr",	  "TxPkt",	   "TxWords",	    "TxWait",
	"RxPkt",	 "RxWords",	  "SwLinkDown,32", "SwLinkUp,32",   "UnknownFrame",
	"XmitDscd,32",	 "XmitCstrErr",	  "RcvCstrErr",	   "LoopPkts",	    "RcResend",
	"RnrNak",	 "OtherNak",	  "RcTimeOut",	   "PktDrop",	    "DmaWait",
	"RcSeqNak",	 "RcDupRew",	  "RdmaSeq",	   "Unaligned",	    "SeqNak",
	"RcCrWait",	 "RcAcks",	  "RcQacks",	   "RcDelayComp",   OVERFLOWS(""),
	OVERFLOWS("1"),	 OVERFLOWS("2"),  OVERFLOWS("3"),  OVERFLOWS("4"),  OVERFLOWS("5"),
	OVERFLOWS("6"),	 OVERFLOWS("7"),  OVERFLOWS("8"),  OVERFLOWS("9"),  OVERFLOWS("10"),
	OVERFLOWS("11"), OVERFLOWS("12"), OVERFLOWS("13"), OVERFLOWS("14"), OVERFLOWS("15"),
};
static_assert(ARRAY_SIZE(names) <= MAX_STATS);

static struct stat_table stats = { STAT_TABLE(names) };

static int init(struct adapter *adapter)
{
	adapter->ib.ops.driver_id = RDMA_DRIVER_HFI1;
	adapter->port_stats = &stats;
	control_add_port_files(adapter, false);
	ib_set_device_ops(&adapter->ib, &infiniband_ops);
	ib_set_device_ops(&adapter->ib, &port_stats_ops);
	return adapter_add_ports(adapter, 1);
}

const struct personality hfi1 = { .name = "hfi1", .firmware = "1.27.0", .init = init };
