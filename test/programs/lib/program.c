// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "program.h"

void *must(void *object, const char *what)
{
	if (!object)
		err(1, "%s", what);
	return object;
}

void must_succeed(int result, const char *what)
{
	if (result > 0)
		errno = result;
	if (result)
		err(1, "%s", what);
}

uint64_t parse_number(const char *word)
{
	char *end;
	uint64_t number = strtoull(word, &end, 0);

	if (end == word || *end)
		errx(1, "'%s' is not a number", word);
	return number;
}

size_t parse_name(const char *word, const char *const names[], size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (names[i] && !strcmp(word, names[i]))
			return i;
	errx(1, "unknown word '%s'", word);
}

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void announce_ready(void)
{
	puts("ready");
	fflush(stdout);
}
