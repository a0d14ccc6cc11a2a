/* SPDX-License-Identifier: GPL-2.0-only */
/* An interrupt must not end a change of many steps halfway. */
#ifndef RDMA_BASE_SIGNALS_H
#define RDMA_BASE_SIGNALS_H

#include <signal.h>

#include "base/util.h"

/* The result of @call, until whose end the calling thread's signals wait. */
#define uninterrupted(call)                                           \
	({                                                            \
		sigset_t all_signals, usual_signals;                  \
		sigfillset(&all_signals);                             \
		sigprocmask(SIG_BLOCK, &all_signals, &usual_signals); \
		int whole_result = (call);                            \
		sigprocmask(SIG_SETMASK, &usual_signals, NULL);       \
		whole_result;                                         \
	})

#endif
