/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RDMA_BASE_UTIL_H
#define RDMA_BASE_UTIL_H

#include <stdarg.h>
#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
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

static inline char *replace_char(char *text, char old, char new)
{
	for (char *c = text; *c; c++)
		*c = *c == old ? new : *c;
	return text;
}

/* These end the program with status 1 when memory runs out. */
[[gnu::returns_nonnull]] void *must_allocate(void *allocation);
[[gnu::returns_nonnull]] void *xcalloc(size_t count, size_t size);
[[gnu::returns_nonnull]] void *xmemdup(const void *data, size_t size);
[[gnu::returns_nonnull]] char *xstrdup(const char *text);
[[gnu::returns_nonnull]] char *xasprintf(const char *format, ...) PRINTF_LIKE(1);

/* In a function whose last parameter is a printf @format: the text that it spells, to be freed. */
#define formatted(format)                                                    \
	({                                                                   \
		va_list args;                                                \
		char *spelt_text;                                            \
		va_start(args, format);                                      \
		int spelt_length = vasprintf(&spelt_text, format, args);     \
		va_end(args);                                                \
		(char *)must_allocate(spelt_length < 0 ? NULL : spelt_text); \
	})

/* The pieces of a copy of @text between any of @separators, empty ones too. */
#define for_each_piece(piece, text, separators)                                                  \
	for (char *piece##_copy AUTO_FREE = xstrdup(text), *piece##_rest = piece##_copy, *piece; \
	     (piece = strsep(&piece##_rest, separators));)

/* The items of a list between commas, less the empty ones. */
#define for_each_item(item, list)       \
	for_each_piece(item, list, ",") \
		if (*item)

#endif
