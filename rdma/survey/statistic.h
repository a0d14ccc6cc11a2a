/* SPDX-License-Identifier: GPL-2.0-only */
/* The counters of a port or of a group of QPs, and what each driver's names for them mean. */
#ifndef RDMA_SURVEY_STATISTIC_H
#define RDMA_SURVEY_STATISTIC_H

#include "record/record.h"

enum signal {
	SIGNAL_TX_BYTES,
	SIGNAL_RX_BYTES,
	SIGNAL_TX_PACKETS,
	SIGNAL_RX_PACKETS,
	/* A list has one statistic for each of the above, and any number for those below. */
	SIGNAL_ERRORS,
	SIGNAL_CONGESTION, /* packets that were marked, or that tell of marks */
	SIGNAL_WAIT,	   /* ticks with data to send and no credit */
	SIGNAL_OTHER
};

struct statistic {
	const char *name; /* the driver's; equal names are one pointer, which lasts for ever */
	enum signal signal;
	struct value value; /* for traffic in bytes or packets, whatever the driver counts in */
	bool is_saturated;  /* it has stopped at its highest value, and misses what happens now */
};

struct statistics {
	struct statistic *items;
	size_t count, capacity;
	uint64_t time; /* when they were read, on the survey's clock */
};

/*
 * @context is a struct statistics. The first with a name, or a kind of traffic, counts;
 * but one for IPv6 is added to that for IPv4.
 */
void statistics_add(const char *name, struct value value, void *context);
/* Add the hardware counters of an nldev reply. */
int statistics_add_reply(const struct record *record, void *statistics);

#endif
