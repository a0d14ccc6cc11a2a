/* SPDX-License-Identifier: GPL-2.0-only */
/* An interrupt must not end a change of many steps halfway. */
#ifndef RDMA_BASE_SIGNALS_H
#define RDMA_BASE_SIGNALS_H

#include <signal.h>

#include "base/util.h"

static inline sigset_t signals_hold(void)
{
	sigset_t all, usual;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	return usual;
}

static inline void signals_release(const sigset_t *usual)
{
	sigprocmask(SIG_SETMASK, usual, NULL);
}

/* A declaration: the calling thread's signals wait until the end of its block. */
#define HOLD_SIGNALS CLEANUP(signals_release) UNUSED sigset_t usual_signals = signals_hold()

#endif
