/* SPDX-License-Identifier: GPL-2.0-only */
/* Programs that run in the kernel. A hook that it lacks or rejects loses only what that shows. */
#ifndef RDMA_PROBE_HOOKS_H
#define RDMA_PROBE_HOOKS_H

#include "base/buffer.h"
#include "probe/functions.h"
#include "probe/loader.h"

enum hook_flag {
	ESSENTIAL = 1 << 0,
	UNSKIPPABLE = 1 << 1,	 /* each run that the kernel skips is a loss */
	OPTIONAL = 1 << 2,	 /* nothing is amiss on a kernel that lacks it */
	FIRST_OWN_FLAG = 1 << 3, /* this and those above are for the table's owner */
};

#define PROGRAMS_MAX 3

struct hook {
	const char *programs[PROGRAMS_MAX];
	struct kernel_function function; /* or a tracepoint */
	const char *shows;
	unsigned int flags;
	bool is_unusable;
	struct bpf_link *links[PROGRAMS_MAX];
};

/* clang-format off */
#define HOOK(where, what, how, ...) { { __VA_ARGS__ }, { .name = (where) }, (what), .flags = (how) }
/* clang-format on */

struct hooks {
	struct hook *items;
	size_t count;
	/* Each may be NULL. A moot hook is left out without a note. */
	void (*prepare)(struct bpf_object *object);
	bool (*is_moot)(const struct hook *hook);
	const struct hook *on_trial;
};

int hooks_load(struct hooks *hooks, struct probe *probe);
/* They stay until the helper ends. @notes gets a line for each that is left out. */
int hooks_attach(const struct hooks *hooks, const struct probe *probe, struct buffer *notes);
/* How many runs the kernel has skipped of those that are UNSKIPPABLE. */
uint64_t hooks_missed(const struct hooks *hooks, const struct probe *probe);

#endif
