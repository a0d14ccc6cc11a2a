// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/trace.h"

#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "kernel/cgroup_path.h"
#include "kernel/file.h"
#include "kernel/nldev.h"

/* Wider choices are left to the reader. */
#define CHOICES_MAX 1024
#define READ_BYTES (64 * sizeof(struct sighting))

static void add_entry(struct buffer *request, uint64_t key, struct trace_rule rule)
{
	buffer_add(request, &(struct trace_entry){ key, rule }, sizeof(struct trace_entry));
}

static void add_rules(struct buffer *request, const struct trace_scope *scope)
{
	for (size_t i = 0; i < event_rule_count; i++) {
		const struct event_rule *rule = &event_rules[i];
		struct trace_rule told = rule->probe;

		told.index = i;
		told.is_wanted = rule->type != EVENT_TYPE_COUNT &&
				 (!scope->types || ranges_contain(scope->types, rule->type));
		told.is_failure |= scope->also_port_active && rule->type == EVENT_port_active;
		add_entry(request, rule->key, told);
	}
}

/* Gives its bit for the settings. */
static uint32_t add_choice(struct buffer *request, enum trace_key kind, const struct ranges *chosen)
{
	if (!chosen || ranges_size(chosen) > CHOICES_MAX ||
	    ranges_overlap(chosen, UINT64_MAX, UINT64_MAX))
		return 0;
	for_each_number(number, chosen)
		add_entry(request, TRACE_KEY(kind, number), (struct trace_rule){});
	return 1U << kind;
}

/* A name may have commas of its own, so any stretch between two of them may be one. */
static uint32_t add_comms(struct buffer *request, const char *list)
{
	if (!list || strlen(list) > CHOICES_MAX)
		return 0;
	for (const char *start = list; start; start = strchr(start, ','), start += !!start) {
		for (size_t length = 0; length < COMM_SIZE && length <= strlen(start); length++) {
			__u64 comm[COMM_SIZE / 8] = {};

			if (start[length] && start[length] != ',')
				continue;
			memcpy(comm, start, length);
			add_entry(request, TRACE_KEY(KEY_COMM, comm_digest(comm)),
				  (struct trace_rule){});
		}
	}
	return 1U << KEY_COMM;
}

static void spell_request(struct buffer *request, struct host *host,
			  const struct trace_scope *scope)
{
	const struct cgroup_mount *mount = cgroup_mount(host);
	struct trace_settings settings = {
		.slower = scope->slower,
		.shared_ring_bytes = scope->shared_ring_bytes,
		.sighting_size = sizeof(struct sighting),
		.only_failed = scope->only_failed,
		.only_children = scope->only_children,
		.is_cgroup_v1 = mount->is_v1,
	};
	struct file_status top;

	if (mount->point && !file_stat(host_root(host), &top, "%s", mount->point))
		settings.top_cgroup = top.inode;
	buffer_add(request, &settings, sizeof(settings));
	add_rules(request, scope);
	settings.choices |= add_choice(request, KEY_DEVICE, scope->devices);
	settings.choices |= add_choice(request, KEY_PID, scope->pids);
	settings.choices |= add_choice(request, KEY_UID, scope->uids);
	settings.choices |= add_comms(request, scope->comms);
	memcpy(request->data, &settings, sizeof(settings));
}

static int ignore_reply(struct attrs, void *)
{
	return 0;
}

/* The kernel loads its module as it would for the first application, which we must not miss. */
static void ask_for_node(struct host *host, const char *type)
{
	struct nldev_request request;

	nldev_prepare_global(&request, RDMA_NLDEV_CMD_GET_CHARDEV, host);
	mnl_attr_put_strz(&request.header, RDMA_NLDEV_ATTR_CHARDEV_TYPE, type);
	quietly(nldev_get(&request, ignore_reply, NULL));
}

int trace_open(struct trace *trace, struct host *host, const struct trace_scope *scope,
	       struct string_list *notes)
{
	CLEANUP(buffer_free) struct buffer request = {}, answer = {};
	int err = host_check_live(host) ?: probe_check(host, true);

	*trace = (struct trace){};
	if (err)
		return err;
	ask_for_node(host, "uverbs");
	ask_for_node(host, "rdma_cm");
	spell_request(&request, host, scope);
	err = probe_start_trace(host, &trace->helper, &request, &answer);
	for_each_piece(note, buffer_string(&answer), "\n")
		if (*note)
			vec_push(notes, xstrdup(note));
	return err;
}

int trace_read(struct trace *trace, event_handler *handler, void *context)
{
	struct buffer *received = &trace->received;
	ssize_t size = TEMP_FAILURE_RETRY(
		read(trace->helper.socket, buffer_reserve(received, READ_BYTES), READ_BYTES));
	size_t taken = 0;
	int err = 0;

	if (size <= 0)
		return fail_as(-EPIPE, "rdma-probe has ended, and the trace with it.");
	received->length += size;
	for (; !err && received->length - taken >= sizeof(struct sighting);
	     taken += sizeof(struct sighting)) {
		const struct sighting *seen = (const void *)(received->data + taken);
		struct event event;

		trace->has_ended = seen->rule == RULE_END;
		event_decode(&event, seen);
		if (event.type != EVENT_lost || event.count.number || seen->owner.is_process)
			err = handler(&event, context);
	}
	received->length -= taken;
	memmove(received->data, received->data + taken, received->length);
	return err;
}

static void send_muting(const struct trace *trace, uint64_t cgroup, bool is_wanted)
{
	const struct trace_entry entry = { TRACE_KEY(KEY_MUTED, cgroup),
					   { .is_wanted = is_wanted } };

	send(trace->helper.socket, &entry, sizeof(entry), MSG_DONTWAIT | MSG_NOSIGNAL);
}

void trace_mute(const struct trace *trace, uint64_t cgroup)
{
	send_muting(trace, cgroup, false);
}

void trace_unmute(const struct trace *trace, uint64_t cgroup)
{
	send_muting(trace, cgroup, true);
}

void trace_finish(const struct trace *trace)
{
	if (trace->helper.pid)
		shutdown(trace->helper.socket, SHUT_WR);
}

void trace_close(struct trace *trace)
{
	probe_stop(&trace->helper);
	buffer_free(&trace->received);
}
