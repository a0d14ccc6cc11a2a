// SPDX-License-Identifier: GPL-2.0-only
#include "base/units.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/number.h"

#define KILO UINT64_C(1000)
#define KIBI UINT64_C(1024)

struct unit {
	const char *name;
	uint64_t factor;
};

/* Largest first. The binary ones are past the end of what is printed. */
static const struct unit rate_units[] = {
	{ "tbit", KILO *KILO *KILO *KILO },
	{ "gbit", KILO *KILO *KILO },
	{ "mbit", KILO *KILO },
	{ "kbit", KILO },
	{ "bit", 1 },
	{ "tibit", KIBI *KIBI *KIBI *KIBI },
	{ "gibit", KIBI *KIBI *KIBI },
	{ "mibit", KIBI *KIBI },
	{ "kibit", KIBI },
	{},
};

static const struct unit size_units[] = {
	{ "t", KIBI *KIBI *KIBI *KIBI },
	{ "g", KIBI *KIBI *KIBI },
	{ "m", KIBI *KIBI },
	{ "k", KIBI },
	{ "", 1 },
	{},
};

/* A decimal number, perhaps with a fraction, times its unit. Less than one is dropped. */
static int parse(const char *text, const struct unit *unit, uint64_t *result)
{
	const char *fraction = "";
	uint64_t whole, part = 0;
	size_t digits = 0;

	if (!number_scan(&text, 10, &whole))
		return errno == ERANGE ? -ERANGE : -EINVAL;
	if (*text == '.') {
		fraction = text + 1;
		digits = strspn(fraction, "0123456789");
		text = digits ? fraction + digits : text;
	}
	while (unit->name && strcasecmp(text, unit->name) != 0)
		unit++;
	if (!unit->name || (digits && unit->factor == 1))
		return -EINVAL;
	while (digits--)
		part = (part + (uint64_t)(fraction[digits] - '0') * unit->factor) / 10;
	if (__builtin_mul_overflow(whole, unit->factor, result) ||
	    __builtin_add_overflow(*result, part, result))
		return -ERANGE;
	return 0;
}

bool units_parse_seconds(const char *text, uint64_t *nanoseconds)
{
	static const struct unit seconds[] = { { "s", NSEC_PER_SEC }, { "", NSEC_PER_SEC }, {} };

	return parse(text, seconds, nanoseconds) == 0;
}

int units_parse_rate(const char *text, uint64_t *bits_per_second)
{
	int err = parse(text, rate_units, bits_per_second);
	int digits = (int)strspn(text, "0123456789.");

	if (err == -ERANGE)
		return fail("The rate '%s' is too large.", text);
	if (err && digits)
		return fail("The rate '%s' needs a unit in bits: write %.*skbit, %.*smbit or %.*sgbit (a byte is 8 bits).",
			    text, digits, text, digits, text, digits, text);
	if (err)
		return fail("'%s' is not a rate: write it like 100mbit or 2.5gbit.", text);
	return 0;
}

int units_parse_size(const char *text, uint64_t *bytes)
{
	int err = parse(text, size_units, bytes);

	if (err == -ERANGE)
		return fail("The size '%s' is too large.", text);
	if (err)
		return fail("'%s' is not a size: write bytes, or a number with k, m, g or t (powers of 1024).",
			    text);
	return 0;
}

bool units_scan_size(const char **text, uint64_t *bytes)
{
	AUTO_FREE char *size = must_allocate(strndup(*text, strcspn(*text, ",-")));

	*text += strlen(size);
	return parse(size, size_units, bytes) == 0;
}

void units_add_rate(struct buffer *out, uint64_t bits_per_second)
{
	const struct unit *unit = rate_units;
	uint64_t rest;

	while (unit->factor > MAX(bits_per_second, 1))
		unit++;
	buffer_printf(out, "%" PRIu64, bits_per_second / unit->factor);
	rest = bits_per_second % unit->factor;
	if (rest)
		buffer_add_char(out, '.');
	for (; rest; rest = rest * 10 % unit->factor)
		buffer_add_char(out, (char)('0' + rest * 10 / unit->factor));
	buffer_add_string(out, unit->name);
}

static void add_scaled(struct buffer *out, uint64_t number, double step, const char *const *names)
{
	double scaled = (double)number;

	for (; scaled >= step && names[1]; names++)
		scaled /= step;
	buffer_printf(out, "%.*f %s", scaled < 100 && scaled != (double)(int)scaled, scaled,
		      *names);
}

void units_add_human_size(struct buffer *out, uint64_t bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL };

	add_scaled(out, bytes, KIBI, names);
}

void units_add_human_rate(struct buffer *out, uint64_t bits_per_second)
{
	static const char *const names[] = {
		"bit/s", "kbit/s", "Mbit/s", "Gbit/s", "Tbit/s", NULL
	};

	add_scaled(out, bits_per_second, KILO, names);
}

void units_add_human_time(struct buffer *out, uint64_t nanoseconds)
{
	static const char *const names[] = { "ns", "us", "ms", "s", NULL };

	add_scaled(out, nanoseconds, KILO, names);
}
