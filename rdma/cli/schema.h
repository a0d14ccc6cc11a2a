/* SPDX-License-Identifier: GPL-2.0-only */
/* A JSON Schema of all that -j prints, made from the tables of commands and fields. */
#ifndef RDMA_CLI_SCHEMA_H
#define RDMA_CLI_SCHEMA_H

/* Gives the exit status. */
int print_schema(void);

#endif
