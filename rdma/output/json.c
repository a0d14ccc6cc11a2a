// SPDX-License-Identifier: GPL-2.0-only
/* JSON: one array of flat objects, streamed and laid out as iproute2 does. */
#include <json_object.h>

#include "base/text.h"
#include "output/cells.h"
#include "output/stdout.h"
#include "record/format.h"

static bool is_pretty(const struct listing *listing)
{
	return listing->options->pretty && !listing->type->endless;
}

static void add_escaped(struct buffer *out, const char *text)
{
	CLEANUP(buffer_free) struct buffer utf8 = {};
	struct json_object *string;
	const char *json;

	text_add_utf8(&utf8, text);
	string = must_allocate(json_object_new_string(buffer_string(&utf8)));
	json = json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE);
	/* JSON allows DEL and the C1 controls as they are, but a terminal acts on them. */
	for (const unsigned char *c = must_allocate((void *)json); *c; c++) {
		if (*c == 0xc2 && c[1] < 0xa0)
			buffer_printf(out, "\\u%04x", *++c);
		else if (*c == 0x7f)
			buffer_add_string(out, "\\u007f");
		else
			buffer_add_char(out, (char)*c);
	}
	json_object_put(string);
}

static void add_string(struct buffer *out, const char *text)
{
	if (!text_is_plain(text)) {
		add_escaped(out, text);
		return;
	}
	buffer_add_char(out, '"');
	buffer_add_string(out, text);
	buffer_add_char(out, '"');
}

static void add_key(const struct listing *listing, struct buffer *out, const char *key)
{
	if (is_pretty(listing))
		buffer_add_string(out, "\n        ");
	add_string(out, key);
	buffer_add_string(out, is_pretty(listing) ? ": " : ":");
}

/* Every member ends in a comma, and the end of the record takes the last one back. */
static void surround(const struct listing *listing, const struct field *field,
		     struct buffer *before, struct buffer *after)
{
	const char *quote = field->format == FORMAT_HEX ? "\"" : "";

	add_key(listing, before, field->label);
	buffer_add_string(before, quote);
	buffer_printf(after, "%s,", quote);
}

static void add_number(struct buffer *out, const struct field *field, uint64_t number)
{
	char digits[FORMAT_DIGITS_MAX + 1];

	switch (field->format) {
	case FORMAT_BOOL:
		buffer_add_string(out, number ? "true" : "false");
		break;
	case FORMAT_HEX:
		*format_hex(digits, number) = '\0';
		add_string(out, digits);
		break;
	case FORMAT_ENUM:
	case FORMAT_GUID:
		buffer_add_char(out, '"');
		format_add_number(out, field->format, field->names, number);
		buffer_add_char(out, '"');
		break;
	case FORMAT_SINT:
		format_add_number(out, FORMAT_SINT, NULL, number);
		break;
	default:
		format_add_decimal(out, number);
	}
}

static void add_list(const struct listing *listing, struct buffer *out, const struct field *field,
		     const struct value *value)
{
	struct list_reader list = { .field = field, .value = value };
	const char *padding = is_pretty(listing) ? " " : "";
	const char *item;

	buffer_add_char(out, '[');
	for (bool first = true; (item = format_next_item(&list)); first = false) {
		buffer_add_string(out, first ? padding : ",");
		if (field->format == FORMAT_NUMBERS || field->format == FORMAT_RAW)
			buffer_add_string(out, item);
		else
			add_string(out, item);
	}
	buffer_add_string(out, padding);
	buffer_add_char(out, ']');
}

static void add_member(const struct listing *listing, struct buffer *out, const struct field *field,
		       const struct value *value)
{
	add_key(listing, out, field->label);
	if (field->format == FORMAT_STRING)
		add_string(out, value->text);
	else if (field->format < FORMAT_FLAGS)
		add_number(out, field, value->number);
	else
		add_list(listing, out, field, value);
	buffer_add_char(out, ',');

	if (value->limited) {
		AUTO_FREE char *key = xasprintf("%s-max", field->label);

		add_key(listing, out, key);
		add_number(out, field, value->max);
		buffer_add_char(out, ',');
	}
}

static void render(struct listing *listing, struct buffer *out, const struct field *field,
		   const struct value *value)
{
	if (field->format != FORMAT_PAIRS) {
		add_member(listing, out, field, value);
		return;
	}
	for_each_pair(pair, value)
		if (pair->value.present)
			add_member(listing, out,
				   &(struct field){ .label = pair->label, .format = pair->format },
				   &pair->value);
}

void json_write_row(struct listing *listing, const struct value *row)
{
	static const struct cell_style style = { render, surround, .shows_absent = false };
	struct buffer *out = &stdout_buffer;

	if (!listing->type->endless) {
		buffer_add_char(out, listing->rows_written ? ',' : '[');
		if (!listing->rows_written && is_pretty(listing))
			buffer_add_char(out, ' ');
	}
	buffer_add_char(out, '{');
	cells_write(listing, &style, row);
	out->length -= out->data[out->length - 1] == ',';
	if (is_pretty(listing))
		buffer_add_string(out, "\n    ");
	buffer_add_char(out, '}');
	if (!listing->type->json_one_line)
		buffer_add_char(out, '\n');
}

void json_write_end(const struct listing *listing)
{
	if (listing->type->endless)
		return;
	if (!listing->rows_written)
		buffer_add_char(&stdout_buffer, '[');
	buffer_add_string(&stdout_buffer, is_pretty(listing) ? " ]\n" : "]\n");
}
