// SPDX-License-Identifier: GPL-2.0-only
#include "output/prometheus.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "record/format.h"

/*
 * A label must be UTF-8, and a scrape may end up on a terminal. Replacing what does not suit could
 * give two cgroups one label, so such a name is marked and percent-encoded.
 */
static void add_escaped(struct buffer *out, const char *text)
{
	bool encoded = !text_is_printable(text);

	if (encoded)
		buffer_add_string(out, "bytes:");
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (encoded && (*c < ' ' || *c > '~' || *c == '%'))
			buffer_printf(out, "%%%02X", *c);
		else if (*c == '"' || *c == '\\')
			buffer_printf(out, "\\%c", *c);
		else
			buffer_add_char(out, (char)*c);
	}
}

static void add_label(struct buffer *out, bool is_first, const char *name, const char *text)
{
	buffer_add_char(out, is_first ? '{' : ',');
	buffer_add_string(out, name);
	buffer_add_string(out, "=\"");
	if (text_is_plain(text))
		buffer_add_string(out, text);
	else
		add_escaped(out, text);
	buffer_add_char(out, '"');
}

void prometheus_label(struct buffer *labels, const char *name, const char *text)
{
	if (text)
		add_label(labels, !labels->length, name, text);
}

void prometheus_number_label(struct buffer *labels, const char *name, uint64_t number)
{
	char digits[FORMAT_DIGITS_MAX + 1];

	*format_decimal(digits, number) = '\0';
	prometheus_label(labels, name, digits);
}

void prometheus_sample(struct exposition *exposition, size_t metric, const struct buffer *labels,
		       const char *name, const char *text, struct value value)
{
	enum metric_unit unit = exposition->metrics[metric].unit;
	struct buffer *out;

	if (!value.present)
		return;
	if (!exposition->samples)
		exposition->samples = xcalloc(exposition->count, sizeof(*exposition->samples));
	out = &exposition->samples[metric];
	buffer_add_string(out, exposition->metrics[metric].name);
	if (labels->length)
		buffer_add(out, labels->data, labels->length);
	if (name)
		add_label(out, !labels->length, name, text);
	buffer_add_string(out, labels->length || name ? "} " : " ");
	if (unit == METRIC_FROM_NANOSECONDS)
		buffer_printf(out, "%" PRIu64 ".%09" PRIu64, value.number / NSEC_PER_SEC,
			      value.number % NSEC_PER_SEC);
	else
		format_add_decimal(out, unit == METRIC_FROM_BITS ? value.number / 8 : value.number);
	buffer_add_char(out, '\n');
}

void prometheus_finish(struct exposition *exposition, struct buffer *out)
{
	for (size_t i = 0; exposition->samples && i < exposition->count; i++) {
		const struct metric *metric = &exposition->metrics[i];
		struct buffer *samples = &exposition->samples[i];

		if (!samples->length)
			continue;
		buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help,
			      metric->name, metric->type);
		buffer_add(out, samples->data, samples->length);
		buffer_free(samples);
	}
	free(exposition->samples);
	exposition->samples = NULL;
}
