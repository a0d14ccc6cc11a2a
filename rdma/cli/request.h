/* SPDX-License-Identifier: GPL-2.0-only */
/* One command with its words parsed: what a command's .run function is given. */
#ifndef RDMA_CLI_REQUEST_H
#define RDMA_CLI_REQUEST_H

#include "cli/command.h"
#include "cli/options.h"

/* The value that was read last, and either the kind of its parameter or the field that it filters.
 */
struct last_value {
	const char *word;
	const struct arg_kind *kind;
	const struct field *field;
};

struct request {
	const struct options *options;
	const struct command *command;
	struct buffer path; /* its keywords in full: "rdma resource show qp" */
	bool wants_help;
	struct arg args[PARAM_LIMIT]; /* in the order of the command's .params */
	struct filter filter;
	struct words tail;
	struct last_value last_value;

	/* If set, request_emit() gives it each record, and it passes them on to request_put(). */
	record_handler intercept;
	void *intercept_context;

	/* Where the words ran out, for completion. */
	const struct command *last_group;
	const struct field *unfinished_filter;

	struct sink *sink;
	const struct collector *collector; /* of a subcommand, in place of the sink */
	bool failed;			   /* an error has been printed already */
};

static inline struct arg *arg_of(struct request *request, const struct param *param)
{
	return &request->args[param - request->command->params];
}

/* Parse and run one command, and print its errors. Then end the snapshot. Gives 0 or 1. */
int run_command(const struct options *options, struct words words);

/*
 * Run a command for another one, within its snapshot. It prints no records, and its first error
 * comes back. Unless @label is NULL, @handler gets that field of each record that has it.
 */
typedef void (*value_handler)(const struct field *field, const struct value *value, void *context);
int run_subcommand(struct words words, const char *label, value_handler handler, void *context);

/* Changes nothing and prints nothing. Free the request whether or not this fails. */
int request_parse(struct request *request, const struct options *options, struct words words);
void request_free(struct request *request);

/* Print @record if it passes the filter. */
int request_put(const struct request *request, const struct record *record);
/* The same, unless it is intercepted. A record_handler, whose context is the request. */
int request_emit(const struct record *record, void *context);
/* End the present listing, if there is one, and start one of @type. */
int request_next_listing(struct request *request, const struct record_type *type);
/* Drop the present listing, which is empty, for one of @type. */
int request_replace_listing(struct request *request, const struct record_type *type);

/* If @err is one, print it and go on; the command will exit with 1. Fails if output is broken. */
int request_tolerate(struct request *request, int err);

/* Call @visit for each selected device, or port. An error on one does not hide the rest. */
typedef int (*link_visitor)(struct request *request, const struct selection *link);
int request_each_device(struct request *request, const struct selection *links, link_visitor visit);
int request_each_port(struct request *request, const struct selection *links, link_visitor visit);

#endif
