/* SPDX-License-Identifier: GPL-2.0-only */
/* Values as text, for every sink and for filters that compare text. */
#ifndef RDMA_RECORD_FORMAT_H
#define RDMA_RECORD_FORMAT_H

#include "base/buffer.h"
#include "record/field.h"

/* The most that the two below write. */
#define FORMAT_DIGITS_MAX 20

/* Write @number at @to and return its end. By hand: printf would double the time of a listing. */
static inline char *format_decimal(char *to, uint64_t number)
{
	char *end = to + 1;

	for (uint64_t bound = 10; number >= bound && end < to + FORMAT_DIGITS_MAX; bound *= 10)
		end++;
	for (char *digit = end; digit > to; number /= 10)
		*--digit = (char)('0' + number % 10);
	return end;
}

static inline char *format_hex(char *to, uint64_t number)
{
	char *end = to + (67 - __builtin_clzll(number | 1)) / 4;

	for (char *digit = end; digit > to; number /= 16)
		*--digit = "0123456789abcdef"[number % 16];
	return end;
}

void format_add_decimal(struct buffer *out, uint64_t number);

/* A single number, as the text sink has it. @names is for FORMAT_ENUM. */
void format_add_number(struct buffer *out, enum format format, const struct names *names,
		       uint64_t number);

/* Steps through the items of a list. Start with { field, value }. */
struct list_reader {
	const struct field *field;
	const struct value *value;
	size_t index;
	uint64_t offset;
};

/* The next item as text, not yet made printable, or NULL. Valid until the next call. */
const char *format_next_item(struct list_reader *reader);

/* The whole of a value, with its limit or brackets, printable. Not for pairs. */
void format_add_value(struct buffer *out, const struct field *field, const struct value *value,
		      const char *separator);

#endif
