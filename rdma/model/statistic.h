/* SPDX-License-Identifier: GPL-2.0-only */
/* The counters of a port or of a group of QPs, and what each driver's names for them mean. */
#ifndef RDMA_MODEL_STATISTIC_H
#define RDMA_MODEL_STATISTIC_H

#include "kernel/host.h"
#include "record/record.h"

enum counter_class {
	CLASS_TX_BYTES,
	CLASS_RX_BYTES,
	CLASS_TX_PACKETS,
	CLASS_RX_PACKETS,
	/* A list has one statistic for each of the above, and any number for those below. */
	CLASS_ERRORS,
	CLASS_CONGESTION, /* packets that were marked, or that tell of marks */
	CLASS_WAIT,	  /* ticks with data to send and no credit */
	CLASS_OTHER
};

struct statistic {
	const char *name; /* the driver's; equal names are one pointer, as long as the host lasts */
	enum counter_class class;
	struct value value; /* for traffic in bytes or packets, whatever the driver counts in */
	bool is_share;	    /* of a total that the driver does not give */
	bool is_saturated;  /* it has stopped at its highest value, and misses what happens now */
};

struct statistics {
	struct statistic *items;
	size_t count, capacity;
	uint64_t time; /* when they were read, by host_now() */
};

/* Of two with one name, the first counts. Gives the new one, or NULL. */
struct statistic *statistics_add(struct statistics *statistics, struct host *host, const char *name,
				 struct value value);
/* Add the hardware counters of an nldev reply, and note the time. */
int statistics_add_reply(const struct record *record, void *statistics);
/* Leave one statistic in each class of traffic: the first, with any other shares added to it. */
void statistics_settle(struct statistics *statistics);

/* What @later has counted since the list @before; absent if either reading lacks it. */
struct value statistic_increase(const struct statistic *later, const struct statistics *before);

#endif
