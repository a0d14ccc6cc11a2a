/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One thing that can be set, with a value. A file and the running system both become lists of
 * these: save prints the system's, and apply runs those of the file's that the system lacks.
 */
#ifndef RDMA_CMD_CONFIG_SETTING_H
#define RDMA_CMD_CONFIG_SETTING_H

#include "base/buffer.h"
#include "base/vec.h"

/* What users have stored must always open: a later version adds a reader, and keeps this one. */
#define CONFIG_FORMAT "rdma-config"
#define CONFIG_VERSION 1
/* In place of the version, from a save that failed. */
#define CONFIG_FAILED "failed"

/* In the order in which they are applied. */
enum setting_kind {
	SETTING_SYSTEM, /* key: which one */
	SETTING_LINK,	/* device: the new one; key: its type; value: the interface */
	SETTING_NAME,
	SETTING_SUBDEVICE, /* device: the parent; key: the new one; value: its type */
	SETTING_MODERATION,
	SETTING_OPTIONAL_COUNTERS, /* value: the names, sorted, between commas */
	SETTING_AUTO_MODE,	   /* value: the words after "auto" */
	SETTING_LIMIT,		   /* key: what is limited */
	SETTING_RATE,
	SETTING_KIND_COUNT
};

#define for_each_setting_kind(kind) \
	for (enum setting_kind kind = 0; kind < SETTING_KIND_COUNT; kind++)

/* Strings that a kind does not use are NULL, or "" in a list. */
struct setting {
	enum setting_kind kind;
	const char *cgroup;
	const char *device;
	uint32_t port; /* 0 for each one */
	const char *key;
	const char *value; /* in one spelling, so that equal values are equal strings */

	const char *file;
	unsigned long line;
	size_t order; /* of addition to its list */
};

struct settings {
	struct setting *items;
	size_t count, capacity;
};

/* Copies the strings, except .file. */
void settings_add(struct settings *settings, struct setting setting);
void settings_free(struct settings *settings);
/* By what they set. Of those that set the same thing, only the last one added stays. */
void settings_settle(struct settings *settings);
/* The one in a settled list that sets what @setting sets, or NULL. */
const struct setting *settings_find(const struct settings *settings, const struct setting *setting);
/* The value that a settled list has for what @setting sets, or else the value after a boot. */
const char *settings_value(const struct settings *settings, const struct setting *setting);

const char *setting_default(enum setting_kind kind);
/* Put the items of a list between commas in order, each once. Free the result. */
char *setting_sort_names(const char *list);

/* The words of a command, without "rdma". */
struct command_line {
	char **items;
	size_t count, capacity;
};

enum spelling {
	SPELL_FOR_FILE, /* the settings' devices are a file's words already */
	SPELL_TO_RUN	/* they are present names */
};

/* The command that makes the setting at *@next, and any after it that fit the same line. */
struct command_line settings_take_command(const struct setting **next, const struct setting *end,
					  enum spelling spelling);
/* The same as command_line_text() has it. */
char *settings_take_text(const struct setting **next, const struct setting *end,
			 enum spelling spelling);
/* Quoted as in a file, without a newline. Free it. */
char *command_line_text(const struct command_line *line);
void command_line_free(struct command_line *line);

#endif
