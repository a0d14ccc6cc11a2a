// SPDX-License-Identifier: GPL-2.0-only
#include "output/human.h"

#include <unistd.h>

#include "base/units.h"
#include "record/format.h"

void human_add_value(struct buffer *out, const struct field *field, const struct value *value)
{
	void (*add)(struct buffer *, uint64_t);

	switch (field->format) {
	case FORMAT_BYTES:
		add = units_add_human_size;
		break;
	case FORMAT_RATE:
		add = units_add_human_rate;
		break;
	case FORMAT_NANOSECONDS:
		add = units_add_human_time;
		break;
	default:
		format_add_value(out, field, value, ",");
		return;
	}
	add(out, value->number);
	if (value->limited) {
		buffer_add_char(out, '/');
		add(out, value->max);
	}
}

enum color human_color(const struct field *field, const struct value *value)
{
	if (field->format == FORMAT_ENUM && field->names->color)
		return field->names->color(value->number);
	if (!value->limited || value->number < value->max - value->max / 10)
		return COLOR_NONE;
	return value->number < value->max ? COLOR_WARNING : COLOR_BAD;
}

bool human_wants_color(void)
{
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(no_color && *no_color) &&
	       !(terminal && streq(terminal, "dumb"));
}
