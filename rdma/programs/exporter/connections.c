// SPDX-License-Identifier: GPL-2.0-only
#include "programs/exporter/connections.h"

#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <netdb.h>
#include <sys/stat.h>

#include "base/error.h"

#define CONNECTION_LIMIT 64

/*
 * libevent has no limit, and a client that sends a byte now and then never times out. Refusing new
 * clients would let such ones lock Prometheus out, so the oldest connection is ended instead.
 */
static void replace_oldest(UNUSED evutil_socket_t unused, UNUSED short events, void *stream)
{
	static struct {
		int fd;
		ino_t inode; /* tells whether .fd is still that socket */
	} latest[CONNECTION_LIMIT];
	static size_t accepted;
	typeof(*latest) *slot = &latest[accepted++ % CONNECTION_LIMIT];
	struct stat status;

	if (slot->inode && !fstat(slot->fd, &status) && status.st_ino == slot->inode)
		shutdown(slot->fd, SHUT_RDWR);
	slot->fd = bufferevent_getfd(stream);
	slot->inode = fstat(slot->fd, &status) ? 0 : status.st_ino;
	bufferevent_decref(stream);
}

/* The stream gets its socket only after this returns. */
static struct bufferevent *new_stream(struct event_base *base, UNUSED void *context)
{
	struct bufferevent *stream = must_allocate(bufferevent_socket_new(base, -1, 0));

	bufferevent_incref(stream);
	if (event_base_once(base, -1, EV_TIMEOUT, replace_oldest, stream, NULL))
		must_allocate(NULL);
	return stream;
}

int connections_listen(struct event_base *base, struct evhttp *http, const char *address,
		       const char *port)
{
	const unsigned int flags =
		LEV_OPT_REUSEABLE | LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC;
	const struct addrinfo wanted = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	struct evconnlistener *listener;
	struct addrinfo *found;
	int err = getaddrinfo(address, port, &wanted, &found);

	if (err)
		return fail("Cannot listen on '%s': %s. Give an address of this host.", address,
			    gai_strerror(err));
	listener = evconnlistener_new_bind(base, NULL, NULL, flags, CONNECTION_LIMIT,
					   found->ai_addr, (int)found->ai_addrlen);
	err = -errno;
	freeaddrinfo(found);
	if (!listener)
		return hint(fail_errno(err, "Cannot listen on %s port %s", address, port),
			    "Give a free port, and an address of this host.");
	evhttp_set_bevcb(http, new_stream, NULL);
	must_allocate(evhttp_bind_listener(http, listener));
	return 0;
}
