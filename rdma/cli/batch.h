/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RDMA_CLI_BATCH_H
#define RDMA_CLI_BATCH_H

#include "kernel/host.h"
#include "syntax/options.h"

/* Run the file of -b. Gives the exit status. */
int run_batch(struct host *host, const struct options *options);

#endif
