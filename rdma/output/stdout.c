// SPDX-License-Identifier: GPL-2.0-only
#include "output/stdout.h"

#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

struct buffer stdout_buffer;
static int write_error;

static void write_out(void)
{
	write_error = write_error ?: buffer_write(&stdout_buffer, STDOUT_FILENO);
	stdout_buffer.length = 0;
}

int stdout_flush(void)
{
	write_out();
	return write_error ? fail_errno(write_error, "error: cannot write the output") : 0;
}

bool stdout_is_broken(void)
{
	return write_error != 0;
}

int print_error(void)
{
	write_out();
	fputs(error_text(), stderr);
	return EXIT_FAILURE;
}

int stdout_finish(void)
{
	return stdout_flush() ? print_error() : EXIT_SUCCESS;
}

void print_notice(const char *format, ...)
{
	CLEANUP(buffer_free) struct buffer line = {};
	AUTO_FREE char *text = formatted(format);

	text_add_printable(&line, text);
	write_out();
	fprintf(stderr, "%s\n", buffer_string(&line));
}
