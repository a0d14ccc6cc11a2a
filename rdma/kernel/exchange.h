/* SPDX-License-Identifier: GPL-2.0-only */
/* One netlink request and its replies, whichever family and library carry them. */
#ifndef RDMA_KERNEL_EXCHANGE_H
#define RDMA_KERNEL_EXCHANGE_H

#include "kernel/netns.h"
#include "record/record.h"

/* Gives 0 to go on, or an error. It may itself make requests. */
typedef int (*reply_handler)(struct attrs reply, void *context);

/* A handler, and its context, for a reply of which one attribute is wanted. */
struct wanted_number {
	unsigned int attr;
	struct value value;
};

int take_wanted_number(struct attrs reply, void *context);

struct exchange {
	struct host *host;
	const struct netns *netns;
	const struct nlmsghdr *request; /* NULL for a stream of events */
	bool is_generic;       /* generic netlink, where a header precedes the attributes */
	unsigned int shift;    /* see nldev_dump() */
	reply_handler handler; /* may be NULL */
	void *context;

	int result; /* of the handler or the kernel, with its message */
	bool is_finished;
	struct buffer *transcript; /* while it is being recorded */
};

static inline bool exchange_goes_on(const struct exchange *exchange)
{
	return !exchange->is_finished && !exchange->result;
}

/* Take the messages of one read, as far as the exchange goes on. */
void exchange_take(struct exchange *exchange, const void *messages, size_t length);

/*
 * Have @converse send the request and feed in the replies, unless a recording has them. Gives that
 * function's error, which is the socket's and has no message yet.
 */
int exchange_run(struct exchange *exchange, int (*converse)(struct exchange *exchange));

#endif
