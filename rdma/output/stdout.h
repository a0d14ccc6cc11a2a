/* SPDX-License-Identifier: GPL-2.0-only */
/* Standard output: one buffer, written between records, with write errors noticed. */
#ifndef RDMA_OUTPUT_STDOUT_H
#define RDMA_OUTPUT_STDOUT_H

#include "base/buffer.h"

extern struct buffer stdout_buffer;

/* Once a write has failed, this keeps failing. */
int stdout_flush(void);
/* Flush, and print the error if that fails. Gives the exit status. */
int stdout_finish(void);
bool stdout_is_broken(void);

/* Print the present error on stderr, after the output before it. Gives EXIT_FAILURE. */
int print_error(void);
/* One line for a person, on stderr. */
void print_notice(const char *format, ...) PRINTF_LIKE(1);

static inline int stdout_flush_if_full(void)
{
	const size_t nearly_a_pipeful = (size_t)60 * 1024;

	return stdout_buffer.length >= nearly_a_pipeful ? stdout_flush() : 0;
}

#endif
