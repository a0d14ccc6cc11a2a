/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Commands that go on in a program of their own, so that "rdma" need not load its libraries.
 * "rdma" checks the words; the program gets their values, in a fixed order.
 */
#ifndef RDMA_CLI_PROGRAM_H
#define RDMA_CLI_PROGRAM_H

#include "cli/request.h"

/* Replace this process with the program @argv[0]. @argv ends with NULL. */
int program_exec(const struct request *request, const char *const *argv);

#endif
