/* SPDX-License-Identifier: GPL-2.0-only */
/* What the test programs share. They end with a message at the first error. */
#ifndef TEST_PROGRAM_H
#define TEST_PROGRAM_H

#include <err.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* For calls that return NULL and set errno. */
void *must(void *object, const char *what);
/* For calls that return 0, or else -1 with errno set, or the error number itself. */
void must_succeed(int result, const char *what);

/* Decimal, or hex after 0x. */
uint64_t parse_number(const char *word);
/* The position of the word among the names, where NULL is a gap. */
size_t parse_name(const char *word, const char *const names[], size_t count);

struct number_word {
	const char *word;
	size_t *value;
};

/* Stores the value if the word is one of these. */
bool parse_number_word(const char *word, const char *value, const struct number_word words[],
		       size_t count);
/* For a command line of WORD VALUE pairs. */
void parse_pairs(int argc, char **argv, void (*parse_pair)(const char *word, const char *value),
		 const char *usage);

double seconds_now(void);
/* Prints the line that start_ready waits for. */
void announce_ready(void);

#endif
