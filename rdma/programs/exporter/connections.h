/* SPDX-License-Identifier: GPL-2.0-only */
/* The listening socket, and a bound on the clients that it has let in. */
#ifndef RDMA_EXPORTER_CONNECTIONS_H
#define RDMA_EXPORTER_CONNECTIONS_H

#include <event2/http.h>

int connections_listen(struct event_base *base, struct evhttp *http, const char *address,
		       const char *port);

#endif
