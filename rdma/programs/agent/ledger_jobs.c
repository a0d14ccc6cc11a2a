// SPDX-License-Identifier: GPL-2.0-only
/* The jobs that the ledger knows, from their first sighting until they are forgotten. */
#include <inttypes.h>

#include "base/hash.h"
#include "base/units.h"
#include "kernel/cgroup_path.h"
#include "kernel/cgroupfs_tree.h"
#include "model/job.h"
#include "output/stdout.h"
#include "programs/agent/ledger_book.h"

/* A job that has ended stays in the metrics for as long as Prometheus looks back. */
#define LINGERING (5 * HISTORY_MINUTE)
#define LINGERING_JOBS_MAX 1000

static void index_job(struct book *book, struct job *job)
{
	const char *path = job->names[OWNER_CGROUP];
	uint64_t hash = hash_bytes(path, strlen(path));

	job->namesake = idmap_get(&book->jobs_by_path, hash);
	idmap_put(&book->jobs_by_path, hash, job);
	idmap_put(&book->jobs_by_id, job->id, job);
}

/* 0 if there is no such cgroup. */
static uint64_t present_id(struct book *book, const char *path)
{
	return cgroup_mount(&book->host)->point ? cgroup_inode(&book->host, path, "") : 0;
}

struct job *job_need(struct book *book, const char *path, uint64_t id, const char *name)
{
	struct job *job = idmap_get(&book->jobs_by_id, id);
	const char *top = cgroup_mount(&book->host)->point;
	enum job_standing standing;
	struct tenancy *tenancy;

	/* The agent opens each device to learn its maxima. */
	if (job || streq(path, "/system.slice/rdma-agent.service"))
		return job;
	standing = job_standing_of(&book->host, path, top);
	if (standing != TOP_OF_JOB && standing != TOP_OF_UNIT)
		return NULL;
	tenancy = tenancy_around(book, path);
	if (tenancy && !tenancy_admits_job(book, tenancy, id))
		return NULL;
	if (tenancy)
		tenancy->jobs++;
	job = xcalloc(1, sizeof(*job));
	job->tenancy = tenancy;
	job->id = id;
	job->has_subtree = standing == TOP_OF_JOB;
	job->names[OWNER_CGROUP] = xstrdup(path);
	job->names[OWNER_JOB] = name ? xstrdup(name) : job_from_cgroup(&book->host, path, top);
	vec_push(&book->jobs, job);
	index_job(book, job);
	return job;
}

/* The kernel gives out ids in order, so a cgroup's top is the last of its path made before it. */
static struct job *known_job(const struct book *book, const char *path, size_t length, uint64_t id)
{
	struct job *best = NULL;

	for (struct job *job = idmap_get(&book->jobs_by_path, hash_bytes(path, length)); job;
	     job = job->namesake) {
		const char *own = job->names[OWNER_CGROUP];

		if (!strncmp(own, path, length) && !own[length] &&
		    (id ? job->id <= id : !job->removed) && (!best || job->id > best->id))
			best = job;
	}
	return best;
}

struct job *job_around(struct book *book, const char *path, uint64_t id)
{
	AUTO_FREE char *top = NULL;
	struct job *job = NULL;
	uint64_t top_id;
	size_t length;

	if (!path)
		return NULL;
	/* This spares most calls a look at each directory of the path. */
	for (const char *end = path; *end && !job;) {
		end = strchrnul(end + 1, '/');
		job = known_job(book, path, end - path, id);
		job = job && (job->has_subtree || !*end) ? job : NULL;
	}
	if (job && !job->removed)
		return job;
	length = job_top_length(&book->host, path, cgroup_mount(&book->host)->point);
	if (!length)
		return NULL;
	top = must_allocate(strndup(path, length));
	top_id = id && !path[length] ? id : present_id(book, top);
	return top_id && (!id || top_id <= id) ? job_need(book, top, top_id, NULL) : job;
}

bool job_has_successor(const struct book *book, const struct job *job)
{
	const char *path = job->names[OWNER_CGROUP];

	for (const struct job *other =
		     idmap_get(&book->jobs_by_path, hash_bytes(path, strlen(path)));
	     other; other = other->namesake)
		if (other->id > job->id && other->entries.count &&
		    streq(other->names[OWNER_CGROUP], path))
			return true;
	return false;
}

void job_rename(struct job *job, const char *name)
{
	if (streq(job->names[OWNER_JOB] ?: "", name))
		return;
	free(job->names[OWNER_JOB]);
	job->names[OWNER_JOB] = xstrdup(name);
	for_each_entry(entry, job)
		entry->is_changed = true;
}

/* Root may do something in a job before its user does. */
void job_set_user(struct book *book, struct job *job, uint32_t uid)
{
	if (job_is_pod(job) || (job->uid.present && (job->uid.number || !uid)))
		return;
	uid = tenancy_user(book, job->tenancy, uid);
	job->uid = number_value(uid);
	free(job->names[OWNER_USER]);
	job->names[OWNER_USER] = xstrdup(user_name(&book->host, uid));
	for_each_entry(entry, job)
		entry->is_changed = true;
}

static void set_pod(struct job *job, const char *namespace, const char *pod)
{
	if (job->names[OWNER_POD] || !namespace || !pod)
		return;
	job->names[OWNER_NAMESPACE] = xstrdup(namespace);
	job->names[OWNER_POD] = xstrdup(pod);
}

/* The kubelet makes a pod's cgroup before the directory that names it. */
static void name_pod(struct book *book, struct job *job)
{
	struct pod_names names;

	if (job->names[OWNER_POD])
		return;
	names = pod_names_of(&book->host, job->names[OWNER_JOB], NULL);
	set_pod(job, names.namespace, names.pod);
}

static struct entry *add_entry(struct book *book, struct job *job)
{
	struct entry *entry = xcalloc(1, sizeof(*entry));
	bool is_traced = book->trace.helper.pid;

	entry->job = job;
	entry->is_changed = true;
	entry->record = (struct history_record){
		.start = clock_to_calendar(job->removed ?: clock_now()),
		.is_partial = !book->peaks.since || !is_traced || job->id <= book->last_old_id ||
			      job->has_lost_events ||
			      (job->tenancy && job->id <= job->tenancy->last_refused),
		.failures = number_if(is_traced, 0),
		.refusals = number_if(is_traced, 0),
	};
	vec_push(&job->entries, entry);
	name_pod(book, job);
	/* It is logged once it has something to show. */
	if (job->entries.count == 1)
		job->is_closed = false;
	return entry;
}

struct entry *entry_need(struct book *book, struct job *job, uint32_t device_index,
			 const char *ifname)
{
	struct entry *found = NULL;

	for_each_entry(entry, job) {
		if (entry->device_index == device_index && device_index != NO_DEVICE)
			return entry;
		if (streq(entry->ifname, ifname))
			found = entry;
	}
	found = found ?: add_entry(book, job);
	if (device_index == NO_DEVICE && *found->ifname)
		return found;
	found->device_index = device_index;
	memset(found->inherited, 0, sizeof(found->inherited));
	snprintf(found->ifname, sizeof(found->ifname), "%s", ifname);
	return found;
}

void entry_doubt(struct entry *entry)
{
	entry->is_changed |= !entry->record.is_partial;
	entry->record.is_partial = true;
}

void job_doubt(struct job *job)
{
	for_each_entry(entry, job)
		entry_doubt(entry);
}

void jobs_doubt(struct book *book, uint64_t since)
{
	vec_for_each(job, &book->jobs)
		if (!(*job)->is_closed || (*job)->removed >= since)
			job_doubt(*job);
}

void jobs_check(struct book *book)
{
	vec_for_each(each, &book->jobs) {
		struct job *job = *each;

		if (!job->removed && present_id(book, job->names[OWNER_CGROUP]) != job->id)
			job->removed = clock_now();
	}
}

static void add_figure(struct buffer *line, const char *label, const char *suffix,
		       struct value value)
{
	if (value.present && value.number)
		buffer_printf(line, " %s%s %" PRIu64, label, suffix, value.number);
}

/* In the words of "rdma history", less the figures that are 0. */
static void add_record(struct buffer *line, const struct history_record *record)
{
	buffer_printf(line, " dev %s duration ", record->ifname);
	units_add_duration(line, record->end.number - MIN(record->start, record->end.number));
	for (enum kind kind = KIND_CTX; kind < COUNTED_KINDS; kind++)
		add_figure(line, kinds[kind].name ?: kinds[kind].key, "-peak", record->peaks[kind]);
	add_figure(line, "tx_bytes", "", record->traffic.tx_bytes);
	add_figure(line, "rx_bytes", "", record->traffic.rx_bytes);
	add_figure(line, "errors", "", record->errors);
	add_figure(line, "failures", "", record->failures);
	add_figure(line, "refusals", "", record->refusals);
	if (record->held.number) {
		buffer_add_string(line, " held ");
		units_add_duration(line, record->held.number);
	}
	if (record->is_partial)
		buffer_add_string(line, " partial");
}

static void log_end(const struct history_record *record, struct buffer *figures)
{
	CLEANUP(buffer_free) struct buffer owner = {};

	if (record->namespace && record->pod)
		buffer_printf(&owner, " namespace %s pod %s", record->namespace, record->pod);
	if (record->user)
		buffer_printf(&owner, " user %s", record->user);
	print_notice("Job %s %s:%s%s", record->job ?: record->cgroup,
		     record->status == HISTORY_ENDED ? "has ended" : "ended while no agent ran",
		     buffer_string(&owner), buffer_string(figures));
}

static const struct history_record *complete(struct entry *entry)
{
	struct history_record *record = &entry->record;
	const struct job *job = entry->job;

	record->job = job->names[OWNER_JOB];
	record->cgroup = job->names[OWNER_CGROUP];
	record->user = job->names[OWNER_USER];
	record->namespace = job->names[OWNER_NAMESPACE];
	record->pod = job->names[OWNER_POD];
	record->ifname = entry->ifname;
	record->cgroup_id = number_value(job->id);
	record->uid = job->uid;
	record->status = job->is_closed ? HISTORY_ENDED : HISTORY_RUNNING;
	if (job->is_closed && !record->end.present)
		record->end = number_value(MAX(clock_to_calendar(job->removed), record->start));
	return record;
}

static void close_job(struct job *job)
{
	CLEANUP(buffer_free) struct buffer figures = {};

	job->is_closed = true;
	for_each_entry(entry, job) {
		/* A cap goes with its cgroup, and with whatever it counted since it was read. */
		if (job->caps_read && job->caps_read < (entry->last_closed ?: job->removed))
			entry_doubt(entry);
		entry->is_changed = true;
		add_record(&figures, complete(entry));
	}
	if (job->entries.count)
		log_end(&job->entries.items[0]->record, &figures);
}

bool jobs_close(struct book *book, uint64_t removed_before)
{
	bool has_more = false;

	vec_for_each(each, &book->jobs) {
		struct job *job = *each;

		if (!job->removed || job->is_closed)
			continue;
		if (job->removed < removed_before)
			close_job(job);
		else
			has_more = true;
	}
	return has_more;
}

void entry_store(struct book *book, struct entry *entry)
{
	if (!book->history)
		return;
	name_pod(book, entry->job);
	complete(entry);
	history_put(book->history, &entry->record);
	entry->is_changed = false;
}

static void free_job(struct job *job)
{
	if (job->tenancy)
		job->tenancy->jobs--;
	for_each_entry(entry, job)
		free(entry);
	vec_free(&job->entries);
	for_each_attribute(each)
		free(job->names[each]);
	free(job);
}

static int latest_first(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

/* The system's jobs that ended before this are forgotten. No user's jobs can hasten that. */
static uint64_t memory_start(const struct book *book, uint64_t start)
{
	VEC(uint64_t) ends = {};

	vec_for_each(job, &book->jobs)
		if ((*job)->is_closed && (*job)->entries.count && !(*job)->tenancy)
			vec_push(&ends, (*job)->removed);
	if (ends.count > LINGERING_JOBS_MAX) {
		vec_sort(&ends, latest_first);
		start = MAX(start, ends.items[LINGERING_JOBS_MAX - 1]);
	}
	vec_free(&ends);
	return start;
}

void jobs_store(struct book *book)
{
	const uint64_t now = clock_now(), long_ago = now - MIN(now, LINGERING);
	const uint64_t start = memory_start(book, long_ago);
	size_t kept = 0;

	vec_for_each(each, &book->jobs) {
		struct job *job = *each;

		for_each_entry(entry, job)
			if (entry->is_changed)
				entry_store(book, entry);
		if (job->is_closed &&
		    (!job->entries.count || job->removed < (job->tenancy ? long_ago : start)))
			free_job(job);
		else
			book->jobs.items[kept++] = job;
	}
	if (kept == book->jobs.count)
		return;
	book->jobs.count = kept;
	idmap_clear(&book->jobs_by_id, NULL);
	idmap_clear(&book->jobs_by_path, NULL);
	vec_for_each(job, &book->jobs)
		index_job(book, *job);
}

static void close_unseen(struct book *book, struct history_record record)
{
	CLEANUP(buffer_free) struct buffer figures = {};

	record.status = HISTORY_ENDED_UNSEEN;
	record.is_partial = true;
	record.end = number_value(MAX(history_last_seen(book->history).number, record.start));
	history_put(book->history, &record);
	add_record(&figures, &record);
	log_end(&record, &figures);
}

/* The entry has figures of its own if the history could not be opened at first. */
static void merge(struct history_record *own, const struct history_record *earlier)
{
	own->id = earlier->id;
	own->start = earlier->start;
	own->is_partial = true;
	for (enum kind kind = 0; kind < COUNTED_KINDS; kind++)
		if (earlier->peaks[kind].present &&
		    earlier->peaks[kind].number >= own->peaks[kind].number)
			own->peaks[kind] = earlier->peaks[kind];
	value_add(&own->traffic.tx_bytes, earlier->traffic.tx_bytes);
	value_add(&own->traffic.rx_bytes, earlier->traffic.rx_bytes);
	value_add(&own->traffic.tx_pkts, earlier->traffic.tx_pkts);
	value_add(&own->traffic.rx_pkts, earlier->traffic.rx_pkts);
	value_add(&own->errors, earlier->errors);
	value_add(&own->failures, earlier->failures);
	value_add(&own->refusals, earlier->refusals);
	value_add(&own->held, earlier->held);
}

/* After a boot the same paths and ids come again. */
static int resume(const struct history_record *record, void *context)
{
	struct book *book = context;
	uint64_t id = record->cgroup_id.number;
	struct entry *entry = NULL;
	struct job *job = NULL;

	if (id && record->cgroup && record->ifname && record->start >= clock_to_calendar(0) &&
	    present_id(book, record->cgroup) == id)
		job = job_need(book, record->cgroup, id, record->job);
	if (job)
		entry = entry_need(book, job, NO_DEVICE, record->ifname);
	if (!entry || entry->record.id) {
		close_unseen(book, *record);
		return 0;
	}
	merge(&entry->record, record);
	set_pod(job, record->namespace, record->pod);
	entry->is_changed = true;
	if (record->uid.present)
		job_set_user(book, job, record->uid.number);
	return 0;
}

int jobs_resume(struct book *book)
{
	return history_each_running(book->history, resume, book);
}
