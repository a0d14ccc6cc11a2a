// SPDX-License-Identifier: GPL-2.0-only
#include "base/util.h"

#include <stdarg.h>
#include <stdio.h>

void *must_allocate(void *allocation)
{
	if (!allocation) {
		fputs("error: Cannot allocate memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return allocation;
}

void *xcalloc(size_t count, size_t size)
{
	return must_allocate(calloc(count ?: 1, size));
}

void *xmemdup(const void *data, size_t size)
{
	void *copy = must_allocate(malloc(size ?: 1));

	return size ? memcpy(copy, data, size) : copy;
}

char *xstrdup(const char *text)
{
	return must_allocate(strdup(text));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return must_allocate(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}
