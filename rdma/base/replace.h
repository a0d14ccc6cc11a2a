/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing a file so that it is only ever the old one or the whole new one. */
#ifndef RDMA_BASE_REPLACE_H
#define RDMA_BASE_REPLACE_H

#include "base/buffer.h"

/*
 * Follows symbolic links, and keeps an old file's owner and its mode, less the bits of @forbidden.
 * A failure changes nothing.
 */
int replace_file(const char *path, const struct buffer *content, mode_t forbidden);

#endif
