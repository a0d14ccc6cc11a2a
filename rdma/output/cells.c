// SPDX-License-Identifier: GPL-2.0-only
#include "output/cells.h"

#include "output/stdout.h"
#include "record/format.h"

/* Short text that is copied a word at a time, running over its end. */
struct snippet {
	uint64_t words[8];
	size_t length;
};

#define CELL_MAX (2 * sizeof(struct snippet) + FORMAT_DIGITS_MAX)

struct cell {
	enum {
		CELL_OTHER,
		CELL_DECIMAL,
		CELL_HEX
	} kind;
	bool remembers;
	uint64_t remembered; /* a number, or the address of stable text */
	struct snippet last, before, after, absent;
};

static bool snippet_set(struct snippet *snippet, const char *text, size_t length)
{
	if (length > sizeof(snippet->words))
		return false;
	if (length)
		memcpy(snippet->words, text, length);
	snippet->length = length;
	return true;
}

static inline char *snippet_copy(char *to, const struct snippet *snippet)
{
	size_t length = snippet->length;

	memcpy(to, &snippet->words[0], sizeof(uint64_t));
	for (size_t i = 1; i * sizeof(uint64_t) < length; i++) {
		memcpy(to + i * sizeof(uint64_t), &snippet->words[i], sizeof(uint64_t));
		/* Or the compiler makes a call to memcpy() of this loop. */
		__asm__("");
	}
	return to + length;
}

static void prepare(const struct listing *listing, const struct cell_style *style,
		    const struct field *field, struct cell *cell)
{
	CLEANUP(buffer_free) struct buffer before = {}, after = {};

	if (field->absent && style->shows_absent)
		snippet_set(&cell->absent, field->absent, strlen(field->absent));
	if (field->format != FORMAT_UINT && field->format != FORMAT_BYTES &&
	    field->format != FORMAT_HEX)
		return;
	style->surround(listing, field, &before, &after);
	if (snippet_set(&cell->before, before.data, before.length) &&
	    snippet_set(&cell->after, after.data, after.length))
		cell->kind = field->format == FORMAT_HEX ? CELL_HEX : CELL_DECIMAL;
}

static void render(struct listing *listing, const struct cell_style *style, size_t column,
		   const struct value *value)
{
	const struct field *field = listing->columns[column].field;
	struct cell *cell = &listing->cells[column];
	struct buffer *out = &stdout_buffer;
	size_t start = out->length;

	style->render(listing, out, field, value);
	cell->remembered = value->number;
	cell->remembers = (field->format < FORMAT_FLAGS ? !value->limited : value->stable) &&
			  snippet_set(&cell->last, out->data + start, out->length - start);
}

void cells_write(struct listing *listing, const struct cell_style *style, const struct value *row)
{
	size_t count = listing->column_count;
	struct buffer *out = &stdout_buffer;
	const struct value *value = row;
	char *to;

	if (unlikely(!listing->cells)) {
		listing->cells = xcalloc(count, sizeof(*listing->cells));
		for (size_t i = 0; i < count; i++)
			prepare(listing, style, listing->columns[i].field, &listing->cells[i]);
	}

	to = buffer_reserve(out, count * CELL_MAX);
	for (const struct cell *cell = listing->cells; value < row + count; cell++, value++) {
		if (!value->present) {
			to = snippet_copy(to, &cell->absent);
		} else if (cell->kind != CELL_OTHER && likely(!value->limited)) {
			to = snippet_copy(to, &cell->before);
			to = cell->kind == CELL_HEX ? format_hex(to, value->number) :
						      format_decimal(to, value->number);
			to = snippet_copy(to, &cell->after);
		} else if (cell->remembers && cell->remembered == value->number &&
			   !value->limited) {
			to = snippet_copy(to, &cell->last);
		} else {
			out->length = to - out->data;
			render(listing, style, value - row, value);
			to = buffer_reserve(out, count * CELL_MAX);
		}
	}
	out->length = to - out->data;
}
