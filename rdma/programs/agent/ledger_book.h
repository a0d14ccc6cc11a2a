/* SPDX-License-Identifier: GPL-2.0-only */
/* What the ledger's thread knows. Times are by clock_now(), except in a history_record. */
#ifndef RDMA_AGENT_LEDGER_BOOK_H
#define RDMA_AGENT_LEDGER_BOOK_H

#include "history/history.h"
#include "kernel/peaks.h"
#include "model/incident.h"
#include "model/pod.h"
#include "model/survey.h"

#define NO_DEVICE UINT32_MAX

/* Events between two renewals, which are a minute apart. */
#define JOB_EVENTS_MAX 1000
#define TENANCY_EVENTS_MAX 10000
/* At once, with those that have ended and are not yet forgotten. */
#define TENANCY_JOBS_MAX 1000

struct ration {
	uint64_t used, muted_until;
	VEC(uint64_t) muted; /* cgroups */
};

/* All below a cgroup that is delegated to a user. */
struct tenancy {
	char *path;
	uint32_t uid;
	size_t jobs;
	uint64_t last_refused; /* jobs up to this id may have gone unrecorded for a while */
	bool was_told;	       /* of that, since the last renewal */
	struct ration events;
};

/* One job on one device. */
struct entry {
	struct job *job;
	struct history_record record; /* its texts are set only when it is stored */
	char ifname[DEVICE_NAME_MAX + 1];
	uint32_t device_index; /* NO_DEVICE until it is seen again after a restart */
	bool is_changed;

	/* What the probe has counted, and what was there before it began. */
	int64_t counted[PEAK_COUNT], inherited[PEAK_COUNT];
	uint64_t last_closed; /* a context */
};

struct job {
	uint64_t id; /* of its top cgroup */
	char *names[ATTRIBUTE_COUNT];
	struct value uid;
	struct tenancy *tenancy; /* NULL unless a user made it */
	bool has_subtree;	 /* the cgroups below it are its own */
	uint64_t removed;	 /* 0 while its cgroup is there */
	uint64_t caps_read;	 /* 0 if it has none that count time */
	bool has_lost_events;	 /* maybe before it had an entry */
	bool is_closed;
	VEC(struct entry *) entries;
	struct job *namesake; /* an earlier one whose path has the same hash */
};

/* Its uids mean nothing on the host, so it has no user, and only root sees its history. */
static inline bool job_is_pod(const struct job *job)
{
	return starts_with(job->names[OWNER_JOB] ?: "", POD_PREFIX);
}

/* Start with the host's root. */
struct book {
	struct host host;
	struct history *history; /* NULL while it cannot be opened */
	struct survey survey;

	/* ledger_jobs.c */
	VEC(struct job *) jobs;
	struct idmap jobs_by_id, jobs_by_path;

	/* ledger_peaks.c */
	struct peaks_head peaks; /* all zeroes without the probe */
	uint64_t last_old_id;	 /* cgroups up to this one are older than the probe */
	uint64_t peaks_read;

	/* ledger_traffic.c */
	struct idmap counters; /* by device and number */
	uint64_t counters_read;

	/* ledger_events.c */
	struct trace trace;
	uint64_t last_traced; /* the time of its latest event */
	bool had_soft_roce;   /* when it was opened */
	struct idmap ports, qps_in_error;
	struct idmap devices;

	/* ledger_rations.c */
	struct idmap rations;	/* by the id of a job, or of a cgroup that is in none */
	struct idmap tenancies; /* by the hash of the path */
};

/* ledger_jobs.c */

#define for_each_entry(each, of_job)                                    \
	for (struct entry **each##_at = (of_job)->entries.items, *each; \
	     each##_at != vec_end(&(of_job)->entries) && (each = *each##_at, true); each##_at++)

/*
 * The job with this top cgroup. Without @name it is worked out. NULL if @path is no job's top, or
 * if its user has too many.
 */
struct job *job_need(struct book *book, const char *path, uint64_t id, const char *name);
/*
 * The job that the cgroup @path is in, or NULL. With that cgroup's @id, it may be one that has
 * ended; with 0, only one that is there now.
 */
struct job *job_around(struct book *book, const char *path, uint64_t id);
/* Whether a later job with the same path has used a device. */
bool job_has_successor(const struct book *book, const struct job *job);
void job_rename(struct job *job, const char *name);
void job_set_user(struct book *book, struct job *job, uint32_t uid);
/* A device that is made again under its name goes on in the same entry. */
struct entry *entry_need(struct book *book, struct job *job, uint32_t device_index,
			 const char *ifname);
void entry_doubt(struct entry *entry);
void job_doubt(struct job *job);
/* Something was missed after that time, and it may have been any job's. */
void jobs_doubt(struct book *book, uint64_t since);
/* Notice the cgroups that have gone without a word. */
void jobs_check(struct book *book);
/* Close and log those that were removed before this time. Gives whether others are yet to be. */
bool jobs_close(struct book *book, uint64_t removed_before);
/* Put what has changed in the history, and forget the jobs that ended long enough ago. */
void jobs_store(struct book *book);
void entry_store(struct book *book, struct entry *entry);
/* Go on with the records that the agent before left open, or close them. */
int jobs_resume(struct book *book);

/* ledger_peaks.c */

/* Start to follow creations, or bring the entries up to date with them. */
int peaks_follow(struct book *book);
/* Without the probe, the readings of objects are all that there is. */
void peaks_sample(struct book *book, const struct reading *reading);

/* ledger_traffic.c */

/* Call peaks_follow() first, for the counters that were freed during the reading. */
void traffic_take_counters(struct book *book);
void traffic_take_final(struct book *book, const struct peaks_news *news);
void traffic_take_limits(struct book *book, const struct reading *before);

/* ledger_events.c */

int events_open(struct book *book);
/* Once the trace's socket is readable. After an error the trace is closed. */
int events_read(struct book *book);
/* What is missed until it is opened again may be any job's. */
void events_close(struct book *book);
/* Whether the trace must be opened anew, for a driver that has been loaded since. */
bool events_miss_soft_roce(struct book *book);
void events_take_ports(struct book *book);
/* Whether an event of @owner, who is in @job or with NULL in none, is within the rations. */
bool events_admit(struct book *book, struct job *job, const struct owner *owner);
/* @job may be NULL. It gives the event what that lacks. */
void events_add(struct book *book, const struct job *job, struct history_event event);

/* ledger_rations.c */

/* The outermost above @path, or NULL. Unless it has a job, it lasts until the next renewal. */
struct tenancy *tenancy_around(struct book *book, const char *path);
/* The user whom @uid stands for there, as a rootless container's ids do. @tenancy may be NULL. */
uint32_t tenancy_user(struct book *book, const struct tenancy *tenancy, uint32_t uid);
bool tenancy_admits_job(struct book *book, struct tenancy *tenancy, uint64_t id);
enum verdict {
	VERDICT_KEEP,
	VERDICT_DROP_FIRST,
	VERDICT_DROP
};
/* Also mutes the owner's cgroup, if a ration is used up. */
enum verdict rations_take_event(struct book *book, const struct job *job,
				const struct owner *owner);
/* Call it once a minute. */
void rations_renew(struct book *book, uint64_t now);

/* ledger_qps.c */

void events_take_qps(struct book *book);

/* ledger_metrics.c */

void jobs_write_metrics(struct buffer *out, const struct book *book, size_t limit, bool is_stored);

#endif
