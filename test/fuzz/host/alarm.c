// SPDX-License-Identifier: GPL-2.0-only
/* Completion ends its process when the kernel is slow, and libFuzzer needs that signal too. */
#include <signal.h>
#include <unistd.h>

#include "host.h"

WRAPS(alarm);
unsigned int __wrap_alarm(unsigned int)
{
	return 0;
}

WRAPS(signal);
sighandler_t __wrap_signal(int, sighandler_t)
{
	return SIG_DFL;
}
