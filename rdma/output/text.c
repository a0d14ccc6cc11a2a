// SPDX-License-Identifier: GPL-2.0-only
/* Text: one record a line, of "LABEL VALUE " pairs, laid out as iproute2 does. */
#include "base/text.h"
#include "output/cells.h"
#include "output/stdout.h"
#include "record/format.h"

#define BREAK_LENGTH 5
#define WRAP_COLUMN 80

static void add_break(const struct listing *listing, struct buffer *out)
{
	buffer_add(out, listing->options->oneline ? "\\    " : "\n    ", BREAK_LENGTH);
}

/* Append @pattern as far as its % or its end. */
static void add_pattern(const struct listing *listing, struct buffer *out, const char *pattern)
{
	for (; *pattern && *pattern != '%'; pattern++) {
		if (*pattern == '\n')
			add_break(listing, out);
		else
			buffer_add_char(out, *pattern);
	}
}

static void add_before(const struct listing *listing, struct buffer *out, const struct field *field)
{
	if (field->text) {
		add_pattern(listing, out, field->text);
	} else {
		text_add_printable(out, field->label);
		buffer_add_char(out, ' ');
	}
}

static void add_after(const struct listing *listing, struct buffer *out, const struct field *field)
{
	add_pattern(listing, out, field->text ? strchr(field->text, '%') + 1 : " ");
}

static void surround(const struct listing *listing, const struct field *field,
		     struct buffer *before, struct buffer *after)
{
	add_before(listing, before, field);
	if (field->format == FORMAT_HEX)
		buffer_add_string(before, "0x");
	add_after(listing, after, field);
}

static void add_field(const struct listing *listing, struct buffer *out, const struct field *field,
		      const struct value *value)
{
	CLEANUP(buffer_free) struct buffer separator = {};

	if (field->separator)
		add_pattern(listing, &separator, field->separator);
	add_before(listing, out, field);
	format_add_value(out, field, value, field->separator ? buffer_string(&separator) : ",");
	add_after(listing, out, field);
}

static void add_pairs(const struct listing *listing, struct buffer *out, const struct field *field,
		      const struct value *value)
{
	size_t width = WRAP_COLUMN + 1;

	for_each_pair(pair, value) {
		size_t start;

		if (!pair->value.present)
			continue;
		if (field->flags & FIELD_ONE_A_LINE ||
		    (field->flags & FIELD_WRAPPED && width > WRAP_COLUMN)) {
			add_break(listing, out);
			width = 0;
		}
		start = out->length;
		add_field(listing, out,
			  &(struct field){ .label = pair->label, .format = pair->format },
			  &pair->value);
		/* iproute2 does not count strings. */
		if (pair->format != FORMAT_STRING)
			width += out->length - start;
	}
}

static void drop_spare_break(struct listing *listing, struct buffer *out)
{
	if (listing->spare_break_end && listing->spare_break_end == out->length)
		out->length -= BREAK_LENGTH;
	listing->spare_break_end = 0;
}

/* Lines that iproute2 prints stay as they are: what follows a block starts a line of its own. */
static void render(struct listing *listing, struct buffer *out, const struct field *field,
		   const struct value *value)
{
	bool is_block = field->flags & (FIELD_ONE_A_LINE | FIELD_WRAPPED) ||
			(field->text && strchr(field->text, '\n'));

	if (is_block)
		drop_spare_break(listing, out);
	if (field->format == FORMAT_PAIRS)
		add_pairs(listing, out, field, value);
	else
		add_field(listing, out, field, value);
	if (is_block) {
		add_break(listing, out);
		listing->spare_break_end = out->length;
	}
}

void text_write_row(struct listing *listing, const struct value *row)
{
	static const struct cell_style style = { render, surround, .shows_absent = true };
	struct buffer *out = &stdout_buffer;

	cells_write(listing, &style, row);
	drop_spare_break(listing, out);
	if (listing->type->trimmed && out->length && out->data[out->length - 1] == ' ')
		out->length--;
	buffer_add_char(out, '\n');
}
