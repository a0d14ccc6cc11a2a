/* SPDX-License-Identifier: GPL-2.0-only */
/* Which fields a listing shows, and reading them from a record. */
#ifndef RDMA_OUTPUT_COLUMNS_H
#define RDMA_OUTPUT_COLUMNS_H

#include "output/writer.h"

struct columns {
	struct column *items;
	size_t count, capacity;
	size_t shown; /* one more may follow these: the key to sort by */
};

int columns_choose(struct columns *columns, const struct record_type *type,
		   const struct output_options *options, const struct filter *filter);
/* Give it the same @row each time, zeroed at first. The values last until the next record. */
int columns_read(struct columns *columns, const struct record *record, struct value *row);
/* A label that only records can supply is known to be wrong once none has. */
int columns_check_seen(const struct columns *columns);
void columns_free(struct columns *columns);

#endif
