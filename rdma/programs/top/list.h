/* SPDX-License-Identifier: GPL-2.0-only */
/* A table on the screen: rows that are C structs, shown through a field table. */
#ifndef RDMA_PROGRAMS_TOP_LIST_H
#define RDMA_PROGRAMS_TOP_LIST_H

#include "record/field.h"

#define FIELD_LIMIT 40

struct list {
	/* Columns that no row on the screen has a value for are left out. */
	const struct field *fields;
	VEC(const void *) rows;
	const struct field *sort; /* NULL keeps the order in which they came */
	bool reversed;
	size_t cursor, first_shown;
	int page; /* the rows that fitted, when last drawn */
};

/* Keep the rows with a name that has @filter in it, whatever its case, and sort them. */
void list_arrange(struct list *list, const char *filter);
/* Sort by the column @step to the right of the present one, among those that have values. */
void list_shift_sort(struct list *list, int step);
void list_move(struct list *list, long rows);
/* A header and the rows around the cursor, in @height lines from line @top. */
void list_draw(struct list *list, int top, int height, bool shows_cursor);

static inline const void *list_selected(const struct list *list)
{
	return list->cursor < list->rows.count ? list->rows.items[list->cursor] : NULL;
}

#endif
