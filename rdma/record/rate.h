/* SPDX-License-Identifier: GPL-2.0-only */
/* Rates from the readings of totals that may wrap or be reset. */
#ifndef RDMA_RECORD_RATE_H
#define RDMA_RECORD_RATE_H

#include "base/util.h"

/* What was counted between two readings of a total. */
uint64_t total_increase(uint64_t before, uint64_t now);

/* To the nearest whole number, but 0 only if @increase is: a rare error must not vanish. */
uint64_t per_second(uint64_t increase, uint64_t nanoseconds);

#endif
