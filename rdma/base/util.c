// SPDX-License-Identifier: GPL-2.0-only
#include "base/util.h"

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

char *xasprintf(const char *format, ...)
{
	return formatted(format);
}
