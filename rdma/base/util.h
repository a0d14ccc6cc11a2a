/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RDMA_BASE_UTIL_H
#define RDMA_BASE_UTIL_H

#include <stdarg.h>
#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#define CLEANUP(function) __attribute__((cleanup(function)))

/* A pointer that is freed when it goes out of scope. */
#define AUTO_FREE CLEANUP(free_indirect)

static inline void free_indirect(void *pointer)
{
	free(*(void **)pointer);
}

static inline bool streq(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* These end the program with status 1 when memory runs out. */
[[gnu::returns_nonnull]] void *must_allocate(void *allocation);
[[gnu::returns_nonnull]] void *xcalloc(size_t count, size_t size);
[[gnu::returns_nonnull]] void *xmemdup(const void *data, size_t size);
[[gnu::returns_nonnull]] char *xstrdup(const char *text);
[[gnu::returns_nonnull]] char *xvasprintf(const char *format, va_list args);
[[gnu::returns_nonnull]] char *xasprintf(const char *format, ...) PRINTF_LIKE(1);

#endif
