// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/snapshot.h"

#include "base/vec.h"

static VEC(void (*)(void)) pending;

void snapshot_on_end(void (*forget)(void))
{
	vec_for_each(known, &pending)
		if (*known == forget)
			return;
	vec_push(&pending, forget);
}

void snapshot_end(void)
{
	while (pending.count)
		pending.items[--pending.count]();
}
