/* SPDX-License-Identifier: GPL-2.0-only */
/* The small text files of procfs, sysfs and cgroupfs. */
#ifndef RDMA_KERNEL_FILE_H
#define RDMA_KERNEL_FILE_H

#include <fcntl.h>

#include "base/buffer.h"

/*
 * Replace what @text holds with the file at @path below @directory (or AT_FDCWD), less its last
 * newline and with a NUL after it. Gives a negative errno and no message: to most callers a file
 * that cannot be read is just an absent value.
 */
int file_read(int directory, const char *path, struct buffer *text);

/* What follows @prefix on the first line of @text that starts with it, or NULL. */
const char *file_line_after(const char *text, const char *prefix);

#endif
