/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What usage, top, metrics and doctor know of the host. It is read in parts, because some are far
 * slower than others. A reading owns its data, so it outlives the snapshot and can change threads.
 */
#ifndef RDMA_MODEL_SURVEY_H
#define RDMA_MODEL_SURVEY_H

#include "base/address.h"
#include "kernel/cgroupfs.h"
#include "kernel/ethtool.h"
#include "kernel/holders.h"
#include "kernel/pace_cgroup.h"
#include "model/owner.h"
#include "model/statistic.h"

enum part {
	PART_PORTS,
	PART_LIMITS,
	PART_COUNTS,  /* of the devices that the probe counts */
	PART_OBJECTS, /* from dumps; for those devices, no more than the states of QPs */
	PART_COUNTERS,
	PART_SRQS, /* apart from the other objects: a stock kernel walks every QP for each */
	PART_COUNT
};

#define for_each_part(each) for (enum part each = 0; each < PART_COUNT; each++)

extern const char *const part_names[PART_COUNT];

enum probe_use {
	PROBE_NEVER,
	PROBE_IF_USEFUL,
	PROBE_ALWAYS
};

enum setups {
	SETUPS_NONE,
	SETUPS_RECENT, /* up to a minute old, while the port's state stays */
	SETUPS_FRESH
};

/* What to read. */
struct scope {
	const char *devices;	     /* names between commas; NULL for all */
	const char *excluded;	     /* shell patterns between commas, or NULL */
	const struct device *device; /* or just this one */
	unsigned int only_kinds;     /* of objects, as KIND_BIT()s; 0 for all */
	bool processes;		     /* of an owner, more than its cgroup and job */
	bool qps;		     /* keep each QP */
	bool peers;		     /* and its peer */
	bool traffic;	      /* and what it takes to compare two readings, such as owners' ids */
	bool soft_traffic;    /* have the probe count on soft RoCE, until the host is closed */
	bool advice;	      /* on how to get better figures of traffic */
	bool maxima;	      /* ask each device for its own limits */
	bool qp_states;	      /* count the QPs that are in error; .qps implies it */
	enum setups setups;   /* of ports, for the checks of health */
	enum probe_use probe; /* if it may be used, read PART_COUNTS before the objects */
	/* If set, the QPs of other owners need not be queried. */
	bool (*wanted)(const struct owner *owner, const void *context);
	const void *wanted_context;
	/* If set, called often during long dumps. It may read other parts. */
	void (*meanwhile)(void *context);
	void *context;
};

#define KIND_BIT(kind) (1U << (kind))

static inline enum part part_of(enum kind kind)
{
	return kind == KIND_SRQ ? PART_SRQS : PART_OBJECTS;
}

struct port {
	const struct device *device;
	uint32_t number;
	struct value state, physical_state, rate, width;
	struct value mtu; /* if the scope has maxima; it may be ten minutes old */
	const char *link_layer, *netdev;
	const struct port_setup *setup; /* if the scope has them, and the port can serve jobs */
	struct statistics statistics;
	struct flow flow; /* since the reading before */
	/* Of its network interface, on Ethernet. */
	struct value link_losses;
	struct ethernet_counters ethernet, ethernet_per_second;
	uint64_t ethernet_time;
};

/* PCI addresses, each of which may be NULL. */
struct location {
	const char *address, *physical_function;
};

/* What only the probe counts: the last of enum held. */
#define EXTRA(held) ((held) - HELD_AH)
#define EXTRA_COUNT EXTRA(HELD_COUNT)
#define for_each_extra(each) for (enum held each = HELD_AH; each < HELD_COUNT; each++)

/* What one thread, or one kernel module, has on one device. */
struct holding {
	struct owner owner;
	const struct device *device;
	uint32_t thread; /* 0 if there is none */
	bool has_devx;	 /* objects of mlx5's firmware, which may be QPs that no listing has */
	uint64_t counts[COUNTED_KINDS], extras[EXTRA_COUNT], qps_in_error;
	uint64_t fastest_qp; /* the highest cap on one of its QPs; UINT64_MAX if one has none */
	struct ranges lqpns; /* if the scope keeps QPs */
};

/* Why the packets that a QP has sent are not known. A higher one hides a lower one. */
enum doubt {
	DOUBT_NONE,
	DOUBT_CHANGED,	     /* it was connected, reset or destroyed between the readings */
	DOUBT_WRAP,	     /* its sequence number may have gone all the way round */
	DOUBT_NO_PORT_COUNT, /* its port has no count of packets to rule that out by */
	DOUBT_NO_PSN,	     /* it has none */
	DOUBT_DEVX,	     /* its owner may have others, whose numbers cannot be read */
	DOUBT_COUNT
};

/* The other end of a connected QP. It has an address, or else a LID, or else is not known. */
struct peer {
	char address[INET6_ADDRSTRLEN];
	struct value dlid;
};

struct qp {
	const struct holding *holding;
	const struct peer *peer; /* if the scope has peers, and the QP is connected */
	uint64_t pace_rate;	 /* 0 for none */
	uint32_t lqpn, rqpn, pdn, port, sq_psn;
	uint8_t type, state;
	uint8_t driver; /* enum rdma_driver_id, if the scope has traffic */
	/* Since the reading before, by its sequence number. Absent in a first reading. */
	struct value packets_per_second;
	uint8_t doubt;
};

/* All packets that a port has sent and received, on either side of a dump of its QPs. */
struct port_packets {
	const struct device *device;
	uint32_t port;
	struct value before, after;
};

/* An owner that lost a connected QP since the reading before, with whatever that sent meanwhile. */
struct loss {
	struct owner owner;
	const struct device *device;
	const struct peer *peer; /* as that QP had it */
	bool has_left;		 /* altogether, so that its counters have gone too */
};

struct qp_counter {
	const struct device *device;
	uint32_t port, number;
	struct ranges lqpns;
	const char *cgroup; /* of its process, if it is for one and the scope has traffic */
	bool is_sum_of_qps; /* of all they ever sent, so that it jumps when one joins or leaves */
	struct statistics statistics;
	struct flow flow; /* since the reading before */
};

/* What a cgroup is charged with, less what its children are. */
struct charge {
	const struct device *device;
	const char *cgroup;
	uint64_t handles, objects;
};

struct cap {
	const struct device *device;
	struct pace_binding binding;
};

struct ceiling {
	const struct device *device;
	uint64_t max[COUNTED_KINDS]; /* 0 where the device does not say */
};

/* Objects that could not all be listed, so that nobody's count of them is known. */
struct gap {
	const struct device *device;
	enum kind kind;
	bool has_failed; /* otherwise this kernel lists none of that kind */
};

/* One part, read once. It fills only the lists of that part. */
struct reading {
	enum part part;
	uint64_t started, took;
	bool is_recorded;
	char *error; /* the first thing that could not be read; the rest is there */
	struct device_array devices;

	VEC(struct port) ports;
	struct idmap locations;		     /* by device */
	VEC(struct cgroup_account) accounts; /* by device, then path */
	struct string_list unreadable_cgroups;
	VEC(struct cap) caps;		/* cgroups, then processes, then QPs */
	struct cgroup_caps cgroup_caps; /* those again, for lookups */
	struct idmap process_caps;
	struct idmap vf_caps; /* by device: a uint64_t */
	VEC(struct holding *) holdings;
	struct idmap by_thread; /* the latest holding of each, by device_key() */
	VEC(struct gap) gaps;
	struct idmap probed;	  /* as survey_probed() has it */
	const char *why_unprobed; /* a message, if the probe failed on a device */
	bool predates_probe;	  /* or because this is a recording that lacks its answers */
	uint64_t state_queries;	  /* to drivers, about QPs that the probe has counted */
	VEC(struct qp) qps;
	struct idmap qps_by_number; /* filled on first use */
	struct idmap dump_times;    /* by device: a uint64_t, halfway through its dump of QPs */
	const char *why_no_paths;   /* if the scope has peers, and only CM IDs tell them */
	VEC(struct port_packets) port_packets;
	VEC(struct loss) losses;
	VEC(struct charge) charges; /* from the limits as they were just before; sorted as those */
	VEC(struct ceiling) ceilings;
	VEC(struct qp_counter) counters;
	struct idmap probed_intervals, probed_totals; /* by device, and by QP; see soft_traffic.c */
	struct idmap advice; /* by device: how it can be made to count bytes, or why not */

	VEC(void *) allocations;
};

struct reading *reading_take(struct host *host, enum part part, const struct scope *scope);
void reading_free(struct reading *reading);
/* Makes its error, if it has one, the present one. */
int reading_error(const struct reading *reading);

/* Add the counters that a port has beside its driver's: those of sysfs, and of its interface. */
void read_port_extras(const struct device *device, uint32_t port, struct statistics *statistics);

/* The latest reading of each part. One that has not been read is empty, and started at 0. */
struct survey {
	struct reading *parts[PART_COUNT];
};

void survey_init(struct survey *survey);
void survey_free(struct survey *survey);
/* Works out the rates since the reading that this replaces, and gives that one, to be freed. */
struct reading *survey_update(struct survey *survey, struct reading *reading);
/* Read a part now. The error is the reading's. */
int survey_read(struct survey *survey, struct host *host, enum part part,
		const struct scope *scope);

/* These give NULL if there is none. */

/* If the probe has counted the objects of @device: the HELD_BIT()s of what it could count. */
const uint32_t *survey_probed(const struct survey *survey, const struct device *device);
/* The account that the cgroup @path is charged to: its own, or its nearest ancestor's. */
const struct cgroup_account *survey_account(const struct survey *survey,
					    const struct device *device, const char *path);
/* The same among the charges. */
const struct charge *survey_charge(const struct survey *survey, const struct device *device,
				   const char *path);
/* One of the QPs of @counter. */
const struct qp *survey_qp(const struct survey *survey, const struct qp_counter *counter,
			   uint32_t lqpn);

/* Its bytes and packets each second, if the probe has counted them. */
struct flow survey_qp_flow(const struct survey *survey, const struct qp *qp);

/* Whether readings that are closer together would give the packets of more QPs. */
bool survey_may_have_wrapped(const struct survey *survey);

/* The cap on the whole device; absent if there is none. */
struct value survey_vf_cap(const struct survey *survey, const struct device *device);
/* The lowest cap on the owner's process or above its cgroup; absent if there is none. */
struct value survey_rate_cap(const struct survey *survey, const struct device *device,
			     const struct owner *owner, enum rate_kind kind);

/*
 * Add the devices of @scope to @selected, from all network namespaces. Fails, once it has added
 * the rest, if one that is wanted is missing or cannot be seen.
 */
int select_devices(struct host *host, const struct scope *scope, struct device_array *selected);

/*
 * No kernel can list the objects of one cgroup, so a batch that asks about thousands of cgroups
 * shares one census among its lines.
 */
/* Visit the holdings in the cgroup @path or below it. They may be older than the snapshot. */
int census_each_under(const struct device *device, enum kind kind, const char *path,
		      int (*visit)(const struct holding *holding, void *context), void *context);

#endif
