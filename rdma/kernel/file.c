// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/file.h"

#include <errno.h>
#include <unistd.h>

#define READ_SIZE 4096

int file_read(int directory, const char *path, struct buffer *text)
{
	int fd = openat(directory, path, O_RDONLY | O_CLOEXEC), err;
	ssize_t length;

	text->length = 0;
	if (fd < 0)
		return -errno;
	do {
		length = TEMP_FAILURE_RETRY(read(fd, buffer_reserve(text, READ_SIZE), READ_SIZE));
		text->length += MAX(length, 0);
	} while (length > 0);
	err = length < 0 ? -errno : 0;
	close(fd);

	if (text->length && text->data[text->length - 1] == '\n')
		text->length--;
	buffer_string(text);
	return err;
}

const char *file_line_after(const char *text, const char *prefix)
{
	while (!starts_with(text, prefix)) {
		text = strchr(text, '\n');
		if (!text)
			return NULL;
		text++;
	}
	return text + strlen(prefix);
}
