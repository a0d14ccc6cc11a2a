// SPDX-License-Identifier: GPL-2.0-only
/* What goes wrong: as a trace sees it happen, and as readings find it at ports and devices. */
#include <inttypes.h>
#include <unistd.h>

#include "base/error.h"
#include "kernel/file.h"
#include "model/value_names.h"
#include "output/stdout.h"
#include "programs/agent/ledger_book.h"

#define RING_BYTES (4 << 20)

struct port_state {
	uint64_t time;
	bool is_active;
};

void events_add(struct book *book, const struct job *job, struct history_event event)
{
	const struct tenancy *tenancy =
		job ? job->tenancy : tenancy_around(book, event.cgroup ?: "/");

	if (tenancy && event.uid.present) {
		event.uid.number = tenancy_user(book, tenancy, event.uid.number);
		event.user = user_name(&book->host, event.uid.number);
	}
	if (job) {
		event.job = job->names[OWNER_JOB] ?: event.job;
		event.cgroup = event.cgroup ?: job->names[OWNER_CGROUP];
		event.namespace = event.namespace ?: job->names[OWNER_NAMESPACE];
		event.pod = event.pod ?: job->names[OWNER_POD];
		if (!event.uid.present || job_is_pod(job)) {
			event.uid = job->uid;
			event.user = job->names[OWNER_USER];
		}
	}
	if (book->history)
		history_add_event(book->history, &event);
}

/* A job that fails in a loop must cost neither the host a CPU nor the others their events. */
bool events_admit(struct book *book, struct job *job, const struct owner *owner)
{
	enum verdict verdict = rations_take_event(book, job, owner);

	if (verdict != VERDICT_KEEP && job)
		job_doubt(job);
	if (verdict == VERDICT_DROP_FIRST)
		events_add(book, job,
			   (struct history_event){
				   clock_to_calendar(clock_now()), "muted", .cgroup = owner->cgroup,
				   .detail = "too many events; none is kept for a while" });
	return verdict == VERDICT_KEEP;
}

static bool has_soft_roce(struct book *book)
{
	return !file_access(host_root(&book->host), F_OK, "/sys/module/rdma_rxe");
}

bool events_miss_soft_roce(struct book *book)
{
	return book->trace.helper.pid && !book->had_soft_roce && has_soft_roce(book);
}

void events_close(struct book *book)
{
	trace_close(&book->trace);
	jobs_doubt(book, clock_now());
}

int events_open(struct book *book)
{
	const struct trace_scope scope = { .only_failed = true,
					   .also_port_active = true,
					   .shared_ring_bytes = RING_BYTES };
	CLEANUP(string_list_free) struct string_list notes = {};
	int err;

	book->had_soft_roce = has_soft_roce(book);
	err = trace_open(&book->trace, &book->host, &scope, &notes);
	vec_for_each(note, &notes)
		print_notice("%s", *note);
	return err;
}

/* The trace tells at once and misses no flap, but a driver need not send it a word. */
static void note_port(struct book *book, const char *ifname, uint64_t key, struct port_state now,
		      bool is_event)
{
	struct port_state *known = idmap_need(&book->ports, key, sizeof(*known));

	if (now.time < known->time && !is_event)
		return;
	if (known->time ? now.is_active != known->is_active : is_event)
		events_add(book, NULL,
			   (struct history_event){
				   clock_to_calendar(now.time),
				   name_of(&event_names,
					   now.is_active ? EVENT_port_active : EVENT_port_err),
				   .ifname = ifname, .port = number_value((uint32_t)key) });
	*known = now;
}

static char *describe(const struct incident *incident)
{
	const struct diagnosis *diagnosis = &incident->diagnosis;
	const struct event *event = &incident->event;
	struct buffer text = {};

	if (diagnosis->reason)
		buffer_printf(&text, " reason %s", diagnosis->reason);
	if (diagnosis->limit)
		buffer_printf(&text, " limit %s", diagnosis->limit);
	if (diagnosis->max.present)
		buffer_printf(&text, " max %" PRIu64, diagnosis->max.number);
	if (incident->limiter)
		buffer_printf(&text, " limit-cgroup %s", incident->limiter);
	if (event->rqpn.present)
		buffer_printf(&text, " rqpn %" PRIu64, event->rqpn.number);
	return text.length ? buffer_string(&text) : NULL;
}

static void store_incident(struct book *book, const struct job *job,
			   const struct incident *incident)
{
	const struct event *event = &incident->event;
	const struct owner *owner = &incident->owner;
	const struct value cause = incident->diagnosis.cause;
	AUTO_FREE char *detail = describe(incident);

	events_add(book, job,
		   (struct history_event){
			   event->time,
			   name_of(&event_names, event->type),
			   .job = owner->job,
			   .cgroup = owner->cgroup,
			   .user = owner->user,
			   .namespace = owner->namespace,
			   .pod = owner->pod,
			   .comm = owner->comm.present ? owner->comm.text : NULL,
			   .ifname = incident->ifname,
			   .result = event->error.present ? result_name(event->error.number) : NULL,
			   .cause = cause.present ? name_of(&cause_names, cause.number) : NULL,
			   .peer = *event->peer ? event->peer : NULL,
			   .detail = detail ? detail + 1 : NULL,
			   .uid = number_if(event->seen->owner.is_process, event->seen->owner.uid),
			   .pid = owner->pid,
			   .port = event->port,
			   .lqpn = event->lqpn,
		   });
}

static void count_failure(struct book *book, struct job *job, const struct incident *incident)
{
	const struct sighting *seen = incident->event.seen;
	struct entry *entry = entry_need(book, job, seen->device_index, incident->ifname);

	job_set_user(book, job, seen->owner.uid);
	entry->is_changed = true;
	if (!entry->record.id)
		entry->record.start = MIN(entry->record.start, incident->event.time);
	value_add(&entry->record.failures, number_value(1));
	value_add(&entry->record.refusals,
		  number_value(incident->diagnosis.fault == FAULT_CGROUP_LIMIT));
	/* A cgroup refuses with this, and the hook that would have told may have been skipped. */
	if (incident->event.error.number == EAGAIN && !incident->diagnosis.fault)
		entry_doubt(entry);
}

/* If its cgroups have come and gone already, only the probe knows which the top one was. */
static struct job *job_of(struct book *book, const struct incident *incident)
{
	const struct owner *owner = &incident->owner;
	struct job *job = job_around(book, owner->cgroup, owner->id.cgroup);

	if ((job && !job->removed) || !owner->job || !book->peaks.since ||
	    book->peaks_read > incident->event.seen->time)
		return job;
	peaks_follow(book);
	return job_around(book, owner->cgroup, owner->id.cgroup);
}

static void take_loss(struct book *book, const struct incident *incident)
{
	const struct event *event = &incident->event;
	const struct sighting *seen = event->seen;

	if (seen->owner.is_process) {
		struct job *job = job_of(book, incident);

		if (job) {
			job->has_lost_events = true;
			job_doubt(job);
		}
		/* These too can come in a loop. */
		events_admit(book, job, &incident->owner);
		return;
	}
	if (seen->is_anyones) {
		/* A job that is new to the ledger may be the one that lost them. */
		if (book->peaks.since)
			peaks_follow(book);
		/* The count comes after all that was in the ring, so its jobs may be closed. */
		jobs_doubt(book, seen->time - seen->duration);
	}
	events_add(book, NULL,
		   (struct history_event){ event->time, "lost", .count = event->count.number });
}

static int take_incident(const struct incident *incident, void *context)
{
	const struct event *event = &incident->event;
	const struct sighting *seen = event->seen;
	uint64_t device = (uint64_t)seen->device_index << 32;
	struct book *book = context;
	struct job *job;

	book->last_traced = MAX(book->last_traced, seen->time);
	if (event->type == EVENT_lost) {
		take_loss(book, incident);
		return 0;
	}
	if (event->type == EVENT_port_err || event->type == EVENT_port_active) {
		note_port(book, incident->ifname, device | seen->port,
			  (struct port_state){ seen->time, event->type == EVENT_port_active },
			  true);
		return 0;
	}
	job = job_of(book, incident);
	if (job && incident->ifname && event_is_call(event->type))
		count_failure(book, job, incident);
	if (event->type == EVENT_qp_error)
		*(uint64_t *)idmap_need(&book->qps_in_error, device | event->lqpn.number,
					sizeof(uint64_t)) = seen->time;
	if (events_admit(book, job, &incident->owner))
		store_incident(book, job, incident);
	return 0;
}

int events_read(struct book *book)
{
	int err = incidents_read(&book->trace, &book->host, take_incident, book);

	if (err)
		events_close(book);
	return err;
}

/* A reading with an error may lack devices that are there. */
static void note_lost_devices(struct book *book, const struct reading *reading)
{
	struct idmap present = {}, ports = {};

	if (reading->error)
		return;
	for_each_device(device, &reading->devices)
		idmap_put(&present, device->index, xstrdup(device->name));
	for_each_slot(slot, &book->devices)
		if (!idmap_get(&present, slot->id))
			events_add(book, NULL,
				   (struct history_event){ clock_to_calendar(reading->started),
							   "device_lost", .ifname = slot->value });
	idmap_clear(&book->devices, free);
	book->devices = present;
	for_each_slot(slot, &book->ports) {
		const struct port_state *state = slot->value;

		if (idmap_get(&present, slot->id >> 32) || state->time >= reading->started)
			idmap_put(&ports, slot->id, slot->value);
		else
			free(slot->value);
	}
	idmap_clear(&book->ports, NULL);
	book->ports = ports;
}

void events_take_ports(struct book *book)
{
	const struct reading *reading = book->survey.parts[PART_PORTS];

	vec_for_each(port, &reading->ports)
		if (port->state.present)
			note_port(book, port->device->name, device_key(port->device, port->number),
				  (struct port_state){ reading->started,
						       port->state.number == PORT_ACTIVE },
				  false);
	note_lost_devices(book, reading);
}
