/* SPDX-License-Identifier: GPL-2.0-only */
/* The texts that replies are being sent from. However many clients read slowly, there are few. */
#ifndef RDMA_EXPORTER_PAGES_H
#define RDMA_EXPORTER_PAGES_H

#include <event2/buffer.h>

#include "base/buffer.h"

#define PAGES_MAX 4

/* All zeroes is none. */
struct pages {
	struct page *items[PAGES_MAX]; /* the oldest first */
	size_t count;
};

/* An empty text to fill; or NULL if there is no room yet, so that the newest must serve again. */
struct buffer *pages_add(struct pages *pages);
/* Append the newest text to @body, without a copy. */
void pages_lend_newest(struct pages *pages, struct evbuffer *body);

#endif
