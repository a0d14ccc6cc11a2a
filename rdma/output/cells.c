// SPDX-License-Identifier: GPL-2.0-only
#include "output/cells.h"

#include "output/stdout.h"
#include "record/format.h"

#define WORD sizeof(uint64_t)

/* Short text that is copied a word at a time, running over its end. */
struct snippet {
	size_t length;
	char text[12 * WORD];
};

struct cell {
	enum {
		CELL_OTHER,
		CELL_DECIMAL,
		CELL_HEX
	} kind;
	bool remembers;
	uint64_t remembered;  /* a number, or the address of stable text */
	size_t digits_offset; /* in .last */
	struct snippet last, after, absent;
};

static bool snippet_set(struct snippet *snippet, const char *text, size_t length)
{
	if (length > sizeof(snippet->text))
		return false;
	if (length)
		memcpy(snippet->text, text, length);
	snippet->length = length;
	return true;
}

static inline char *snippet_copy(char *to, const struct snippet *snippet)
{
	size_t length = snippet->length;

	for (size_t i = 0; i < length; i += 2 * WORD) {
		memcpy(to + i, snippet->text + i, 2 * WORD);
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
	if (before.length + FORMAT_DIGITS_MAX + WORD > sizeof(cell->last.text) ||
	    after.length > WORD)
		return;
	snippet_set(&cell->last, before.data, before.length);
	snippet_set(&cell->after, after.data, after.length);
	cell->digits_offset = before.length;
	cell->kind = field->format == FORMAT_HEX ? CELL_HEX : CELL_DECIMAL;
}

static inline void replace_digits(struct cell *cell, uint64_t number)
{
	char *end = cell->last.text + cell->digits_offset;

	end = cell->kind == CELL_HEX ? format_hex(end, number) : format_decimal(end, number);
	memcpy(end, cell->after.text, WORD);
	cell->last.length = end + cell->after.length - cell->last.text;
	cell->remembered = number;
	cell->remembers = true;
}

static void render(struct listing *listing, const struct cell_style *style, size_t column,
		   const struct value *value)
{
	const struct field *field = listing->columns[column].field;
	struct cell *cell = &listing->cells[column];
	struct buffer *out = &stdout_buffer;
	size_t start = out->length;

	style->render(listing, out, field, value);
	if (cell->kind != CELL_OTHER)
		return;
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

	to = buffer_reserve(out, count * sizeof(struct snippet));
	for (struct cell *cell = listing->cells; value < row + count; cell++, value++) {
		const struct snippet *snippet = &cell->last;

		if (!value->present) {
			snippet = &cell->absent;
		} else if (!value->limited && cell->remembered == value->number &&
			   cell->remembers) {
			/* As in the row before. */
		} else if (!value->limited && cell->kind != CELL_OTHER) {
			replace_digits(cell, value->number);
		} else {
			out->length = to - out->data;
			render(listing, style, value - row, value);
			to = buffer_reserve(out, count * sizeof(struct snippet));
			continue;
		}
		to = snippet_copy(to, snippet);
	}
	out->length = to - out->data;
}
