// SPDX-License-Identifier: GPL-2.0-only
/* Text, JSON and tables from one field table. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "harness/check.h"
#include "kernel/file.h"
#include "output/sink.h"
#include "output/stdout.h"

struct row {
	const char *path;
	uint64_t rate, size;
	struct value qp;
};

static const struct field fields[] = {
	{ "path", FORMAT_STRING, "", MEMBER(struct row, path), .flags = FIELD_TREE },
	{ "rate", FORMAT_RATE, "", MEMBER(struct row, rate) },
	{ "size", FORMAT_BYTES, "", MEMBER(struct row, size), .detail = 1 },
	{ "qp", FORMAT_UINT, "", MEMBER(struct row, qp) },
	{},
};

static const struct record_type type = { "row", .fields = fields };

static const char *print(struct output_options options, const struct row *rows, size_t count)
{
	int file = memfd_create("stdout", 0), real_stdout = dup(STDOUT_FILENO);
	static struct buffer text;
	struct sink *sink;
	int err;

	dup2(file, STDOUT_FILENO);
	if (real_stdout < 0)
		abort();
	err = sink_open(&sink, &type, &options, NULL);
	for (size_t i = 0; i < count && !err; i++)
		err = sink_put(sink, &(struct record){ .data = &rows[i] });
	err = err ?: sink_close(sink) ?: stdout_flush();
	file_read(host_root(&(struct host){ .root = "" }), &text, "/proc/self/fd/1");
	dup2(real_stdout, STDOUT_FILENO);
	close(real_stdout);
	close(file);
	return err ? error_text() : text.data;
}

static const char *print_jobs(struct output_options options)
{
	const struct row rows[] = {
		{ "/job10", 2500000000, 1536, limited_value(12, 64) },
		{ "/job10/a/b", 2500000000, 0, number_value(12) },
		{ "/job9", 1000, UINT64_MAX, {} },
	};

	return print(options, rows, ARRAY_SIZE(rows));
}

TEST(text_has_limits_and_leaves_out_what_is_absent)
{
	CHECK_STR(print_jobs((struct output_options){}), "path /job10 rate 2.5gbit qp 12/64 \n"
							 "path /job10/a/b rate 2.5gbit qp 12 \n"
							 "path /job9 rate 1kbit ");
}

TEST(json_has_plain_integers_and_a_max_key)
{
	CHECK_STR(print_jobs((struct output_options){ OUTPUT_JSON, .detail = 1 }),
		  "[{\"path\":\"/job10\",\"rate\":2500000000,\"size\":1536,\"qp\":12,\"qp-max\":64}\n"
		  ",{\"path\":\"/job10/a/b\",\"rate\":2500000000,\"size\":0,\"qp\":12}\n"
		  ",{\"path\":\"/job9\",\"rate\":1000,\"size\":18446744073709551615}\n]");
}

TEST(a_table_nests_paths_and_has_units)
{
	setenv("LC_ALL", "C", 1);
	CHECK_STR(print_jobs((struct output_options){ OUTPUT_TABLE, .columns = "path,rate,qp" }),
		  "PATH         RATE    QP\n"
		  "/job10 2.5 Gbit/s 12/64\n"
		  "`-a/b  2.5 Gbit/s    12\n"
		  "/job9    1 kbit/s     -");
}

TEST(sorting_reads_numbers_in_names_and_puts_the_absent_last)
{
	CHECK_STR(print_jobs((struct output_options){ .columns = "path", .sort = "path" }),
		  "path /job9 \npath /job10 \npath /job10/a/b ");
	CHECK_STR(print_jobs((struct output_options){ .columns = "path", .sort = "-qp" }),
		  "path /job10 \npath /job10/a/b \npath /job9 ");
}

TEST(a_wrong_column_gets_the_nearest)
{
	CHECK_STR(print_jobs((struct output_options){ .columns = "path,rtae" }),
		  "Unknown column 'rtae'.\nDid you mean 'rate'?\n");
}

TEST(hostile_names_stay_text)
{
	/* An escape, a newline, a quote, DEL, a C1 control, a good letter, and half of one. */
	const struct row row = { .path = "\033[2J\n\"\177\302\233\303\251\303" };

	CHECK_STR(print((struct output_options){ .columns = "path" }, &row, 1),
		  "path \\x1b[2J\\x0a\"\\x7f\\xc2\\x9b\u00e9\ufffd ");
	CHECK_STR(print((struct output_options){ OUTPUT_JSON, .columns = "path" }, &row, 1),
		  "[{\"path\":\"\\u001b[2J\\n\\\"\\u007f\\u009b\u00e9\ufffd\"}\n]");
}
