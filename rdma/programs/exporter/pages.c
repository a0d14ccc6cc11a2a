// SPDX-License-Identifier: GPL-2.0-only
#include "programs/exporter/pages.h"

#include "base/clock.h"
#include "programs/exporter/connections.h"

/* What a client has at least to read a page: half of Prometheus's default timeout. */
#define READING_TIME (5 * NSEC_PER_SEC)

struct page {
	struct buffer text;
	size_t references; /* one of the list, and one of each unfinished reply */
	uint64_t made_at;
};

static void release(const void *, size_t, void *context)
{
	struct page *page = context;

	if (--page->references)
		return;
	buffer_free(&page->text);
	free(page);
}

static void drop(struct pages *pages, size_t index)
{
	release(NULL, 0, pages->items[index]);
	for (pages->count--; index < pages->count; index++)
		pages->items[index] = pages->items[index + 1];
}

struct buffer *pages_add(struct pages *pages)
{
	const uint64_t now = clock_now();
	struct page *page;

	for (size_t i = pages->count; i--;)
		if (pages->items[i]->references == 1)
			drop(pages, i);
	if (pages->count == PAGES_MAX) {
		/* The oldest page was lent until the next was made. */
		const uint64_t superseded_at = pages->items[1]->made_at;

		if (now - superseded_at < READING_TIME)
			return NULL;
		connections_end_readers(superseded_at);
		drop(pages, 0);
	}
	page = xcalloc(1, sizeof(*page));
	*page = (struct page){ .references = 1, .made_at = now };
	pages->items[pages->count++] = page;
	return &page->text;
}

void pages_lend_newest(struct pages *pages, struct evbuffer *body)
{
	struct page *page = pages->items[pages->count - 1];

	page->references++;
	if (evbuffer_add_reference(body, page->text.data, page->text.length, release, page))
		must_allocate(NULL);
}
