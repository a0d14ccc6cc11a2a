/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A function that fails returns a negative errno and leaves a message here. Callers pass the
 * number up, and may add a remedy on the way. Only the top of the program prints the message.
 * A caller that goes on after a failure need not clear it: the next failure replaces it.
 */
#ifndef RDMA_BASE_ERROR_H
#define RDMA_BASE_ERROR_H

#include <errno.h>

#include "base/util.h"

void error_set(const char *format, ...) PRINTF_LIKE(1);
void error_set_errno(int err, const char *format, ...) PRINTF_LIKE(2);
void error_add(const char *format, ...) PRINTF_LIKE(1);

/* These are macros so that compilers and analysers see which number comes back. */

/* Bad input: the message, and -EINVAL. */
#define fail(...) (error_set(__VA_ARGS__), -EINVAL)

/* "MESSAGE: strerror", and @err, a negative errno. */
#define fail_errno(err, ...)                           \
	({                                             \
		int failure = (err);                   \
		error_set_errno(failure, __VA_ARGS__); \
		failure < 0 ? failure : -EIO;          \
	})

/* Add a line with the cause or the remedy to the present message, and give back @err. */
#define hint(err, ...)                  \
	({                              \
		int hinted = (err);     \
		error_add(__VA_ARGS__); \
		hinted;                 \
	})

/* A netlink refusal in iproute2's words. @extack may be NULL. Returns @err. */
int fail_kernel(int err, const char *extack);

/* Put "FILE:LINE: " before the present message. */
void error_locate(const char *file, unsigned long line);

/* The present message: lines of printable text, each with its newline. */
const char *error_text(void);

/* Keep the message while other calls, which may fail, look for the cause or undo a change. */
char *error_save(void);
void error_restore(char *saved);

#endif
