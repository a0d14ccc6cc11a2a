/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What usage, top, metrics and doctor know of the host. It is read in parts, because some are far
 * slower than others. A reading owns its data, so it outlives the snapshot and can change threads.
 */
#ifndef RDMA_SURVEY_SURVEY_H
#define RDMA_SURVEY_SURVEY_H

#include "base/idmap.h"
#include "kernel/cgroupfs.h"
#include "kernel/pace_cgroup.h"
#include "survey/statistic.h"

enum part {
	PART_PORTS,
	PART_LIMITS,
	PART_OBJECTS,
	PART_COUNTERS,
	PART_SRQS, /* apart from the other objects: a stock kernel walks every QP for each */
	PART_COUNT
};

#define for_each_part(each) for (enum part each = 0; each < PART_COUNT; each++)

extern const char *const part_names[PART_COUNT];

/* What to read. */
struct scope {
	const char *devices; /* names between commas; NULL for all */
	bool processes;	     /* of an owner, more than its cgroup and job */
	bool qps;	     /* keep each QP */
	bool maxima;	     /* ask each device for its own limits */
	/* If set, called often during long dumps. It may read other parts. */
	void (*meanwhile)(void *context);
	void *context;
};

enum kind {
	KIND_CTX,
	KIND_PD,
	KIND_CQ,
	KIND_QP,
	KIND_SRQ,
	KIND_MR,
	KIND_CM_ID,
	KIND_MR_MEM, /* the bytes in the MRs; all before it are objects */
	KIND_COUNT
};

#define for_each_kind(each) for (enum kind each = 0; each < KIND_COUNT; each++)

extern const char *const kind_names[KIND_COUNT];

struct port {
	const struct device *device;
	uint32_t number;
	struct value state, physical_state, rate;
	const char *link_layer, *netdev;
	struct statistics statistics;
};

struct owner {
	struct value pid;
	struct value comm; /* bracketed if there is no process: a kernel module, or "unknown" */
	const char *user, *cgroup, *job;
	struct value memlock;
	bool is_kernel;
};

/* What one thread, or one kernel module, has on one device. */
struct holding {
	struct owner owner;
	const struct device *device;
	uint64_t counts[KIND_COUNT], qps_in_error;
};

struct qp {
	const struct holding *holding;
	uint64_t pace_rate; /* 0 for none */
	uint32_t lqpn, rqpn, port;
	uint8_t type, state;
};

struct qp_counter {
	const struct device *device;
	uint32_t port, number;
	struct ranges lqpns;
	struct statistics statistics;
};

struct cap {
	const struct device *device;
	struct pace_binding binding;
};

struct ceiling {
	const struct device *device;
	uint64_t max[KIND_COUNT]; /* 0 where the device does not say */
};

/* Objects that could not all be listed, so that nobody's count of them is known. */
struct gap {
	const struct device *device;
	enum kind kind;
};

/* One part, read once. It fills only the lists of that part. */
struct reading {
	enum part part;
	uint64_t started, took;
	char *error; /* the first thing that could not be read; the rest is there */
	VEC(const struct device *) devices;

	VEC(struct port) ports;
	VEC(struct cgroup_account) accounts; /* by device, then path */
	VEC(struct cap) caps;		     /* cgroups, then processes, then QPs */
	struct cgroup_caps cgroup_caps;	     /* those again, for lookups */
	struct idmap process_caps;
	VEC(struct holding *) holdings;
	VEC(struct gap) gaps;
	VEC(struct qp) qps;
	struct idmap qps_by_number; /* filled on first use */
	VEC(struct ceiling) ceilings;
	VEC(struct qp_counter) counters;

	VEC(void *) allocations;
};

struct reading *reading_take(enum part part, const struct scope *scope);
void reading_free(struct reading *reading);

/* The latest reading of each part. One that has not been read is empty, and started at 0. */
struct survey {
	struct reading *parts[PART_COUNT];
};

void survey_init(struct survey *survey);
void survey_free(struct survey *survey);
/* Gives the reading that this replaces, to be freed. */
struct reading *survey_update(struct survey *survey, struct reading *reading);
/* Read a part now. The error is the reading's. */
int survey_read(struct survey *survey, enum part part, const struct scope *scope);

/* These give NULL if there is none. */

/* The account that the cgroup @path is charged to: its own, or its nearest ancestor's. */
const struct cgroup_account *survey_account(const struct survey *survey,
					    const struct device *device, const char *path);
const struct qp *survey_qp(const struct survey *survey, const struct device *device, uint32_t lqpn);

/* The lowest cap on the owner's process or above its cgroup; absent if there is none. */
struct value survey_rate_cap(const struct survey *survey, const struct device *device,
			     const struct owner *owner);

#endif
