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

bool parse_number_word(const char *word, const char *value, const struct number_word words[],
		       size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!strcmp(word, words[i].word)) {
			*words[i].value = parse_number(value);
			return true;
		}
	}
	return false;
}

void parse_pairs(int argc, char **argv, void (*parse_pair)(const char *word, const char *value),
		 const char *usage)
{
	if (argc % 2 == 0)
		errx(1, "'%s' needs a value\n%s", argv[argc - 1], usage);
	for (int i = 1; i < argc; i += 2)
		parse_pair(argv[i], argv[i + 1]);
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
