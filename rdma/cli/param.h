/* SPDX-License-Identifier: GPL-2.0-only */
/* The words after a command's name: one table for each command, and one parser for them all. */
#ifndef RDMA_CLI_PARAM_H
#define RDMA_CLI_PARAM_H

#include "cli/words.h"
#include "kernel/device.h"

struct param;

/* A parsed value. Which members are set depends on its kind. */
struct arg {
	bool given;
	const char *word; /* as typed; NULL for a bare keyword */
	uint64_t number;
	struct selection link;
	struct ranges list;
	char *text; /* freed with the request */

	/* For the kind's parser, which may take further words. */
	const struct param *param;
	struct words *rest;
};

struct arg_kind {
	const char *metavar; /* NULL shows the choices */
	int (*parse)(struct arg *arg);
	const char *const *choices; /* ended by NULL */
	uint64_t min, max;	    /* of a number, or of a name's length */
};

enum param_flag {
	PARAM_REQUIRED = 1 << 0,
	PARAM_ONE_OF = 1 << 1,	       /* exactly one of the parameters with this flag */
	PARAM_VALUE_OPTIONAL = 1 << 2, /* may be the last word, with no value */
};

struct param {
	const char *word;	     /* NULL: known by its place, before all keywords */
	const struct arg_kind *kind; /* NULL: a bare keyword */
	const char *help;	     /* a table ends at a row without */
	unsigned int flags;
};

#define PARAM_LIMIT 24

#define for_each_param(each, table) \
	for (const struct param *each = (table); each && each->help; each++)

/* Parsers for kinds of your own. A choice gives its index as the number. */
int arg_parse_number(struct arg *arg);
int arg_parse_name(struct arg *arg);
int arg_parse_device_name(struct arg *arg);
int arg_parse_choice(struct arg *arg);
int arg_parse_exact_choice(struct arg *arg);

/* Whether this network namespace has a device of exactly this name. */
bool arg_device_exists(const char *name);

extern const struct arg_kind arg_u32, arg_u32_list, arg_pid, arg_rate;
extern const struct arg_kind arg_on_off, arg_exact_on_off; /* 1 for on */
extern const struct arg_kind arg_cgroup;		   /* in .text */
extern const struct arg_kind arg_new_device_name;
extern const struct arg_kind arg_device; /* DEV */
extern const struct arg_kind arg_port;	 /* DEV/PORT */
extern const struct arg_kind arg_ports;	 /* DEV, DEV/ or DEV/PORT */
extern const struct arg_kind arg_link;	 /* those, or DEV/- for no port */

#endif
