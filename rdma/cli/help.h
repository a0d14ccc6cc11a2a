/* SPDX-License-Identifier: GPL-2.0-only */
/* Help, made from the tables of commands, parameters and fields. */
#ifndef RDMA_CLI_HELP_H
#define RDMA_CLI_HELP_H

#include "cli/command.h"

/* Into the standard output buffer. @path is the words that lead to @command. */
void help_print(const struct command *command, const char *path);

#endif
