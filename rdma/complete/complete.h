/* SPDX-License-Identifier: GPL-2.0-only */
/* "rdma __complete WORD... TYPED": what the scripts in completion/ ask. */
#ifndef RDMA_COMPLETE_COMPLETE_H
#define RDMA_COMPLETE_COMPLETE_H

#include "kernel/host.h"

/*
 * Print the words that may stand for the last argument, one a line and unquoted, each with a tab
 * and a description that may be empty. The exit status is 3 if a file name goes there.
 */
int run_completion(struct host *host, int argc, char **argv);

#endif
