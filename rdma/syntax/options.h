/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RDMA_SYNTAX_OPTIONS_H
#define RDMA_SYNTAX_OPTIONS_H

#include "output/sink.h"
#include "syntax/arguments.h"

struct options {
	struct output_options output;
	bool raw, force, help, version, json, table;
	const char *batch, *from, *typed_interval, *typed_count;
	char **typed;	   /* the whole command line, for a program that takes over */
	uint64_t interval; /* in nanoseconds; 0 for none */
	uint64_t count;	   /* of intervals; 0 for no end */
};

struct option_info {
	const char *name;
	int letter;    /* above CHAR_MAX if it has none */
	size_t offset; /* in struct options, of a string if it takes a value, or else of a flag */
	const char *metavar; /* NULL if it takes no value */
	const char *help;
};

/* Ended by an empty row. */
extern const struct option_info option_table[];

/* Take the options out of @argv, wherever they stand. A "--" stays among the arguments. */
int options_parse(int argc, char **argv, struct options *options, struct arguments *arguments);

#endif
