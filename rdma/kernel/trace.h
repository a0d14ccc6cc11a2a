/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Events as they happen, from a probe helper of their own. A reader that falls behind slows no job:
 * events are dropped, and later come as one EVENT_lost with their number.
 */
#ifndef RDMA_KERNEL_TRACE_H
#define RDMA_KERNEL_TRACE_H

#include "base/string_list.h"
#include "kernel/event.h"
#include "kernel/probe.h"

/* All zeroes is everything. The kernel may let through more than the last five select. */
struct trace_scope {
	bool only_failed;
	bool also_port_active;	    /* though it is no failure */
	bool only_children;	    /* that this process forks from now on, and theirs */
	uint32_t shared_ring_bytes; /* as in struct trace_settings */
	uint64_t slower;	    /* only calls that take this many nanoseconds */
	const struct ranges *types, *devices, *pids, *uids;
	const char *comms; /* a list between commas */
};

struct trace {
	struct probe_helper helper; /* its socket is for poll() */
	struct buffer received;
	bool has_ended;
};

/* The event lasts until the function returns. Gives 0 to go on, or an error. */
typedef int event_handler(const struct event *event, void *context);

/* @notes gets a line for each thing that this kernel will not show. */
int trace_open(struct trace *trace, struct host *host, const struct trace_scope *scope,
	       struct string_list *notes);
/* Wait for events and hand them over. Call it until .has_ended. */
int trace_read(struct trace *trace, event_handler *handler, void *context);
/* Have the kernel drop what comes from the cgroup with this id. Those below it are not affected. */
void trace_mute(const struct trace *trace, uint64_t cgroup);
void trace_unmute(const struct trace *trace, uint64_t cgroup);
/* Take no new events; the rest can still be read. Safe in a signal handler. */
void trace_finish(const struct trace *trace);
void trace_close(struct trace *trace);

#endif
