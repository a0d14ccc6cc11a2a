/* SPDX-License-Identifier: GPL-2.0-only */
/* The listening socket, and bounds on the clients that it has let in and on what they send. */
#ifndef RDMA_EXPORTER_CONNECTIONS_H
#define RDMA_EXPORTER_CONNECTIONS_H

#include <event2/http.h>

#define CONNECTION_LIMIT 64

int connections_listen(struct event_base *base, struct evhttp *http, const char *address,
		       const char *port);
/* Until this request has its reply, other connections are the first to make way for new ones. */
void connections_keep(struct evhttp_request *request);
/* End the connections that have yet to take a reply from before this time of clock_now(). */
void connections_end_readers(uint64_t replied_before);

#endif
