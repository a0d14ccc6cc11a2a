/* SPDX-License-Identifier: GPL-2.0-only */
/* What peaks.c and peaks.bpf.c share. */
#ifndef RDMA_PROBE_PEAKS_STATE_H
#define RDMA_PROBE_PEAKS_STATE_H

#include "kernel/peaks_form.h"

/* A cgroup, by its id. The name is taken at once, because a short job's cgroup is soon gone. */
struct place {
	__u64 parent;  /* 0 for the root */
	__u64 address; /* set last; on cgroup v1, each hierarchy has the same ids */
	__u64 removed;
	char name[256];
};

struct account {
	struct levels levels;
	__s64 anchors; /* the contexts and CM IDs that will need it again */
	__u64 round;   /* in which it last changed */
};

struct peaks_state {
	__u64 round; /* each question starts one */
	__u64 last_busy_round, lost;
	__s64 made_up; /* see twins.bpf.h */
	__u32 is_on, is_cgroup_v1;
};

#endif
