// SPDX-License-Identifier: GPL-2.0-only
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

static thread_local struct buffer message;

static void add_formatted(const char *format, va_list args)
{
	AUTO_FREE char *text = xvasprintf(format, args);

	text_add_printable(&message, text);
}

void error_set(const char *format, ...)
{
	va_list args;

	message.length = 0;
	va_start(args, format);
	add_formatted(format, args);
	va_end(args);
	buffer_add_char(&message, '\n');
}

void error_set_errno(int err, const char *format, ...)
{
	va_list args;

	message.length = 0;
	va_start(args, format);
	add_formatted(format, args);
	va_end(args);
	buffer_printf(&message, ": %s\n", strerror(-err));
}

void error_add(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_formatted(format, args);
	va_end(args);
	buffer_add_char(&message, '\n');
}

int fail_kernel(int err, const char *extack)
{
	message.length = 0;
	if (extack && *extack)
		error_add("Error: %s%s", extack, extack[strlen(extack) - 1] == '.' ? "" : ".");
	error_add("error: %s", strerror(-err));
	return err;
}

const char *error_text(void)
{
	return buffer_string(&message);
}

void error_locate(const char *file, unsigned long line)
{
	AUTO_FREE char *rest = error_save();

	message.length = 0;
	text_add_printable(&message, file);
	buffer_printf(&message, ":%lu: %s", line, rest);
}

char *error_save(void)
{
	return xstrdup(error_text());
}

void error_restore(char *saved)
{
	message.length = 0;
	buffer_add_string(&message, saved);
	free(saved);
}
