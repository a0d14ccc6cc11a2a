/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What to tell someone who asks for a feature of our patches and lacks it. The patches exist for
 * one kernel and give most features to one driver, so the advice depends on both.
 */
#ifndef RDMA_KERNEL_REMEDY_H
#define RDMA_KERNEL_REMEDY_H

#include "kernel/device.h"

enum feature {
	FEATURE_LISTINGS, /* exact, and of SRQs and counters with any number of QPs */
	FEATURE_QP_COUNTERS,
	FEATURE_COUNTER_SETS,
	FEATURE_PACING,
	FEATURE_CGROUP_KINDS /* a limit on each kind of object, and on memory */
};

/*
 * A sentence that says how this host gets @feature for @device or, if it cannot, what it has
 * instead. NULL if there is neither. @device may be NULL. Keeps the present error message.
 */
const char *remedy_for(enum feature feature, const struct device *device);

/* Add that sentence, if there is one, to the present message. Returns @err. */
int remedy_hint(int err, enum feature feature, const struct device *device);

#endif
