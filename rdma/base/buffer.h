/* SPDX-License-Identifier: GPL-2.0-only */
/* A growing run of bytes. All zeroes is an empty one. */
#ifndef RDMA_BASE_BUFFER_H
#define RDMA_BASE_BUFFER_H

#include "base/util.h"

struct buffer {
	char *data;
	size_t length, capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);
void buffer_add(struct buffer *buffer, const void *data, size_t length);
void buffer_add_string(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* Append all that @fd gives, or write all of the buffer to it. A negative errno, and no message. */
int buffer_read(struct buffer *buffer, int fd);
int buffer_write(const struct buffer *buffer, int fd);
/* The contents with a NUL after them, valid until the buffer changes. */
char *buffer_string(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

/* Room for @extra more bytes; the caller adds what it used to @buffer->length. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
	if (unlikely(buffer->capacity - buffer->length <= extra))
		buffer_grow(buffer, extra);
	return buffer->data + buffer->length;
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
	*buffer_reserve(buffer, 1) = c;
	buffer->length++;
}

#endif
