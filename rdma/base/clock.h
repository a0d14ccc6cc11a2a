/* SPDX-License-Identifier: GPL-2.0-only */
/* The monotonic clock, in nanoseconds. */
#ifndef RDMA_BASE_CLOCK_H
#define RDMA_BASE_CLOCK_H

#include <stdint.h>

#define NSEC_PER_SEC UINT64_C(1000000000)

uint64_t clock_now(void);
void clock_sleep_until(uint64_t deadline);

#endif
