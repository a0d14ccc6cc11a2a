/* SPDX-License-Identifier: GPL-2.0-only */
/* What each driver's names for its counters mean. */
#ifndef RDMA_SURVEY_COUNTER_NAMES_H
#define RDMA_SURVEY_COUNTER_NAMES_H

#include "survey/statistic.h"

struct meaning {
	const char *name;
	enum signal signal;
	bool is_share; /* of a total that the driver does not give */
	bool in_words; /* of 4 bytes, whatever the width of the link */
};

/* Equal names give one pointer, which lasts for ever. */
const struct meaning *meaning_of(const char *name);

#endif
