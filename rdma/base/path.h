/* SPDX-License-Identifier: GPL-2.0-only */
/* Absolute paths, with single slashes and none at the end. */
#ifndef RDMA_BASE_PATH_H
#define RDMA_BASE_PATH_H

#include "base/util.h"

/* Whether @path is @ancestor or lies below it. */
static inline bool path_is_under(const char *path, const char *ancestor)
{
	size_t length = streq(ancestor, "/") ? 0 : strlen(ancestor);

	return strncmp(path, ancestor, length) == 0 && (!path[length] || path[length] == '/');
}

/* Cut @path down to its parent. False if it has none. */
static inline bool path_go_up(char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash || !slash[1])
		return false;
	slash[slash == path] = '\0';
	return true;
}

#endif
