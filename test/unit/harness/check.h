/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A unit test file is a list of TEST(name) { ... } bodies. They run in order,
 * and a failed check lets its test go on.
 */
#ifndef TEST_CHECK_H
#define TEST_CHECK_H

#include <stdint.h>

struct test {
	const char *name;
	void (*run)(void);
	struct test *next;
};

void test_register(struct test *test);
bool check_true(bool holds, const char *what, const char *file, int line);
bool check_int(intmax_t actual, intmax_t expected, const char *what, const char *file, int line);
bool check_str(const char *actual, const char *expected, const char *what, const char *file,
	       int line);

#define TEST(test_name)                                                               \
	static void test_name(void);                                                  \
	[[gnu::constructor]] static void register_##test_name(void)                   \
	{                                                                             \
		static struct test test = { .name = #test_name, .run = (test_name) }; \
		test_register(&test);                                                 \
	}                                                                             \
	static void test_name(void)

#define CHECK(condition) check_true(condition, #condition, __FILE__, __LINE__)
#define CHECK_INT(actual, expected) check_int(actual, expected, #actual, __FILE__, __LINE__)
#define CHECK_STR(actual, expected) check_str(actual, expected, #actual, __FILE__, __LINE__)

#endif
