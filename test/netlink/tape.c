// SPDX-License-Identifier: GPL-2.0-only
/*
 * LD_PRELOAD=tape.so. With NETLINK_RECORD=FILE it saves all that the program
 * reads through libmnl. With NETLINK_REPLAY=FILE the same command reads it
 * again, without a socket, so that a profiler can run it outside the guest.
 */
#include <dlfcn.h>
#include <libmnl/libmnl.h>
#include <stdio.h>
#include <stdlib.h>

#include "../programs/lib/program.h"

#define REAL(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

/* Each read is its length, then its bytes. */
static FILE *tape;
static bool replaying;

[[gnu::constructor]] static void open_tape(void)
{
	const char *path = getenv("NETLINK_REPLAY");

	replaying = path;
	if (!path)
		path = getenv("NETLINK_RECORD");
	if (!path)
		errx(1, "set NETLINK_RECORD or NETLINK_REPLAY");
	tape = must(fopen(path, replaying ? "r" : "w"), path);
}

struct mnl_socket *mnl_socket_open2(int bus, int flags)
{
	/* Any socket will do to be closed later, and this kind loads no module. */
	return REAL(mnl_socket_open2)(replaying ? NETLINK_ROUTE : bus, flags);
}

ssize_t mnl_socket_sendto(const struct mnl_socket *nl, const void *req, size_t siz)
{
	return replaying ? (ssize_t)siz : REAL(mnl_socket_sendto)(nl, req, siz);
}

ssize_t mnl_socket_recvfrom(const struct mnl_socket *nl, void *buf, size_t siz)
{
	ssize_t length;

	if (replaying) {
		if (fread(&length, sizeof(length), 1, tape) != 1 || (size_t)length > siz ||
		    fread(buf, length, 1, tape) != 1)
			errx(1, "the recording is of another command");
		return length;
	}
	length = REAL(mnl_socket_recvfrom)(nl, buf, siz);
	if (length <= 0 || fwrite(&length, sizeof(length), 1, tape) != 1 ||
	    fwrite(buf, length, 1, tape) != 1)
		err(1, "record a reply");
	return length;
}
