// SPDX-License-Identifier: GPL-2.0-only
/* Runs the registered tests and reports them as TAP. */
#include <stdio.h>
#include <string.h>

#include "check.h"

static struct test *first, **last = &first;
static unsigned int test_count, failed_checks;

void test_register(struct test *test)
{
	*last = test;
	last = &test->next;
	test_count++;
}

bool check_true(bool holds, const char *what, const char *file, int line)
{
	if (!holds) {
		printf("# %s:%d: %s\n", file, line, what);
		failed_checks++;
	}
	return holds;
}

bool check_int(intmax_t actual, intmax_t expected, const char *what, const char *file, int line)
{
	if (check_true(actual == expected, what, file, line))
		return true;
	printf("#   is %jd, not %jd\n", actual, expected);
	return false;
}

bool check_str(const char *actual, const char *expected, const char *what, const char *file,
	       int line)
{
	if (check_true(actual && !strcmp(actual, expected), what, file, line))
		return true;
	printf("#   is \"%s\", not \"%s\"\n", actual ? actual : "(null)", expected);
	return false;
}

int main(void)
{
	unsigned int number = 0;

	setlinebuf(stdout);
	printf("1..%u\n", test_count);
	for (const struct test *test = first; test; test = test->next) {
		unsigned int failed_before = failed_checks;

		test->run();
		printf("%s %u %s\n", failed_checks == failed_before ? "ok" : "not ok", ++number,
		       test->name);
	}
	return failed_checks != 0;
}
