// SPDX-License-Identifier: GPL-2.0-only
#include "base/buffer.h"

#include <errno.h>
#include <unistd.h>

void buffer_grow(struct buffer *buffer, size_t extra)
{
	buffer->capacity = 2 * buffer->length + extra + 256;
	buffer->data = must_allocate(realloc(buffer->data, buffer->capacity));
}

void buffer_add(struct buffer *buffer, const void *data, size_t length)
{
	if (!length)
		return;
	memcpy(buffer_reserve(buffer, length), data, length);
	buffer->length += length;
}

void buffer_add_string(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	size_t length = 0;

	do {
		char *end = buffer_reserve(buffer, length);
		va_list args;

		va_start(args, format);
		length = vsnprintf(end, buffer->capacity - buffer->length, format, args);
		va_end(args);
	} while (length >= buffer->capacity - buffer->length);
	buffer->length += length;
}

int buffer_read(struct buffer *buffer, int fd)
{
	ssize_t length;

	do {
		size_t room = MAX(buffer->length / 4, 4096);

		length = TEMP_FAILURE_RETRY(read(fd, buffer_reserve(buffer, room), room));
		buffer->length += MAX(length, 0);
	} while (length > 0);
	return length < 0 ? -errno : 0;
}

int buffer_write(const struct buffer *buffer, int fd)
{
	for (size_t done = 0; done < buffer->length;) {
		ssize_t length =
			TEMP_FAILURE_RETRY(write(fd, buffer->data + done, buffer->length - done));

		if (length < 0)
			return -errno;
		done += length;
	}
	return 0;
}

char *buffer_string(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return buffer->data;
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){};
}
