// SPDX-License-Identifier: GPL-2.0-only
#include "host.h"

static const uint8_t *input;
static size_t input_left, healthy_left;
static enum source damaged;

uint64_t damage_number(size_t size)
{
	uint64_t number = 0;

	size = MIN(size, input_left);
	if (size)
		memcpy(&number, input, size);
	input += size;
	input_left -= size;
	return number;
}

void damage_bytes(struct buffer *out)
{
	for (uint64_t count = damage_number(1); count && input_left; count--)
		buffer_add_char(out, (char)damage_number(1));
}

void damage_start(enum source source, const uint8_t *data, size_t size)
{
	damaged = source;
	input = data;
	input_left = size;
	healthy_left = damage_number(1);
}

enum damage damage_next(enum source source)
{
	enum damage damage;

	if (source != damaged || !input_left || healthy_left--)
		return DAMAGE_NONE;
	damage = damage_number(1) % (DAMAGE_BYTES + 1);
	healthy_left = damage_number(1);
	return damage;
}
