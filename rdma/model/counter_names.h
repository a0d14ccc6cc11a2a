/* SPDX-License-Identifier: GPL-2.0-only */
/* What each driver's names for its counters mean. */
#ifndef RDMA_MODEL_COUNTER_NAMES_H
#define RDMA_MODEL_COUNTER_NAMES_H

#include "model/statistic.h"

struct meaning {
	const char *name;
	enum counter_class class;
	bool is_share; /* of a total that the driver does not give */
	bool in_words; /* of 4 bytes, whatever the width of the link */
};

/* Equal names give one pointer, which lasts until the host is closed. */
const struct meaning *meaning_of(struct host *host, const char *name);

#endif
