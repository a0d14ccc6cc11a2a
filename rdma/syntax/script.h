/* SPDX-License-Identifier: GPL-2.0-only */
/* Files of commands, read a command at a time. */
#ifndef RDMA_SYNTAX_SCRIPT_H
#define RDMA_SYNTAX_SCRIPT_H

#include "base/buffer.h"
#include "base/vec.h"
#include "syntax/arguments.h"

#define SCRIPT_LINE_MAX ((size_t)1024 * 1024)

struct script {
	const char *name;
	FILE *file;
	unsigned long line_number; /* of the last line read */
	bool ended; /* by the end of the file, or by an error that leaves nothing to go on with */
	bool has_escapes; /* set for the syntax of rdma-config(8), in place of that of a batch */
	struct buffer line;
	struct buffer uncut; /* the last argument in full, if a # within it began a comment */
	VEC(char *) arguments;
};

/* "-" is standard input. Close the script whether or not this fails. */
int script_open(struct script *script, const char *name);
/* The arguments of the next command, valid until the next call. None for a blank line. */
int script_next(struct script *script, struct arguments *arguments);
void script_close(struct script *script);

/* Append @word so that a script with escapes reads it back, whatever bytes it has. */
void script_add_argument(struct buffer *out, const char *word);

#endif
