// SPDX-License-Identifier: GPL-2.0-only
/* Limits that are near or reached, and QPs that have failed. */
#include <inttypes.h>
#include <linux/capability.h>

#include "base/units.h"
#include "cmd/doctor/doctor.h"
#include "kernel/caller.h"
#include "model/usage.h"
#include "output/human.h"

/* More than the 8 MiB that Linux and systemd give, which one real job's buffers exceed. */
#define MEMLOCK_ENOUGH (UINT64_C(64) << 20)
#define MEMLOCK_REMEDY \
	"Set LimitMEMLOCK=infinity in the systemd unit that starts the job (slurmd, containerd), or memlock in /etc/security/limits.conf for logins. A container takes --ulimit memlock=-1, or CAP_IPC_LOCK."
#define CONTAINER_MEMLOCK_REMEDY \
	"Start the container with --ulimit memlock=-1, or set LimitMEMLOCK=infinity in the systemd unit of its runtime or service. CAP_IPC_LOCK lifts the limit too, except in a user namespace."

/* A limit of 0 that nothing exceeds keeps a device from a job on purpose. */
static void check_limit(struct examination *examination, struct finding finding, const char *who,
			const char *what, enum format format, struct value use)
{
	const struct field field = { .format = format };
	enum color color = human_color(&field, &use);
	CLEANUP(buffer_free) struct buffer figures = {};

	if (!color || !use.number)
		return;
	finding.level = color == COLOR_BAD ? LEVEL_ERROR : LEVEL_WARNING;
	human_add_value(&figures, &field, &use);
	report(examination, finding, "%s %s its limit: %s %s on %s.", who,
	       color == COLOR_BAD ? "has reached" : "is near", what, buffer_string(&figures),
	       finding.device->name);
}

static void check_own_memlock(struct examination *examination)
{
	CLEANUP(buffer_free) struct buffer size = {};
	struct caller caller = caller_of(examination->request->host);

	if (caller.memlock >= MEMLOCK_ENOUGH)
		return;
	units_add_human_size(&size, caller.memlock);
	if (caller_has(examination->request->host, CAP_IPC_LOCK))
		report(examination,
		       (struct finding){ LEVEL_NOTE, "memlock", .remedy = MEMLOCK_REMEDY },
		       "A job that starts from here without root's rights can register only %s.",
		       buffer_string(&size));
	else
		report(examination,
		       (struct finding){ LEVEL_WARNING, "memlock",
					 .remedy = caller.uid ? MEMLOCK_REMEDY :
								CONTAINER_MEMLOCK_REMEDY },
		       "A job that starts from here can register only %s.", buffer_string(&size));
}

static void check_cgroup(struct examination *examination, const struct cgroup_account *account)
{
	const struct finding finding = {
		.check = "limit",
		.remedy =
			"See who holds them with 'rdma usage cgroup PATH', or raise it with 'rdma cgroup set'.",
		.device = account->device,
		.cgroup = account->path,
	};
	AUTO_FREE char *who = xasprintf("The cgroup %s", account->path);

	for_each_limited_kind(key)
		if (account->keys[key].own_max != CGROUP_UNLIMITED)
			check_limit(examination, finding, who, kinds[key].key, KIND_FORMAT(key),
				    limited_value(account->keys[key].used,
						  account->keys[key].own_max));
}

static void check_device(struct examination *examination, const struct usage *row)
{
	const struct finding finding = { .check = "limit",
					 .remedy = "See who holds them with 'rdma usage'.",
					 .device = row->device };

	for_each_counted_kind(kind)
		check_limit(examination, finding, "The device", kinds[kind].name, FORMAT_UINT,
			    row->counts[kind]);
}

static void check_process(struct examination *examination, const struct usage *row)
{
	const struct owner *owner = &row->owner;
	struct finding finding = { LEVEL_WARNING, "memlock",	     MEMLOCK_REMEDY,
				   row->device,	  .pid = owner->pid, .cgroup = owner->cgroup };
	AUTO_FREE char *who = owner->pid.present ?
				      xasprintf("Process %" PRIu64 " (%s)", owner->pid.number,
						owner->comm.text ?: "?") :
				      xasprintf("[%s]", owner->comm.text);

	check_limit(examination, finding, who, "memlock", FORMAT_BYTES, owner->memlock);
	if (!row->qps_in_error || !row->counts[KIND_QP].present)
		return;
	finding.check = "qp";
	finding.remedy =
		"List them with 'rdma resource show qp state ERR,SQE', and check their peers; the job must reconnect.";
	report(examination, finding, "%s has %" PRIu64 " of %" PRIu64 " QPs in error on %s.", who,
	       row->qps_in_error, row->counts[KIND_QP].number, row->device->name);
}

void check_jobs(struct examination *examination)
{
	CLEANUP(usage_table_clear) struct usage_table table = {};
	const struct survey *survey = &examination->survey;

	check_own_memlock(examination);
	vec_for_each(account, &survey->parts[PART_LIMITS]->accounts)
		check_cgroup(examination, account);
	usage_table_fill(&table, survey, &(struct usage_query){ .by = BY_DEVICE });
	vec_for_each(row, &table.rows)
		check_device(examination, *row);
	usage_table_fill(&table, survey, &(struct usage_query){ .by = BY_PROCESS });
	vec_for_each(row, &table.rows)
		check_process(examination, *row);
}
