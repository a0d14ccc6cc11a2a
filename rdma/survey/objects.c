// SPDX-License-Identifier: GPL-2.0-only
/* Who holds what: each dump once, added up by thread. */
#include "base/clock.h"
#include "base/error.h"
#include "kernel/cgroup_path.h"
#include "kernel/owner.h"
#include "kernel/restrack.h"
#include "kernel/sysfs.h"
#include "kernel/verbs.h"
#include "record/keyed.h"
#include "survey/parts.h"

/* Fewer than a message holds, and a power of two. */
#define ROWS_BETWEEN_PAUSES 128

const char *const kind_names[] = {
	[KIND_CTX] = "ctx", [KIND_PD] = "pd", [KIND_CQ] = "cq",	      [KIND_QP] = "qp",
	[KIND_SRQ] = "srq", [KIND_MR] = "mr", [KIND_CM_ID] = "cm_id", [KIND_MR_MEM] = "mr_mem",
};

const enum cgroup_key kind_keys[] = {
	[KIND_CTX] = CGROUP_UCTX,	 [KIND_PD] = CGROUP_PD,		[KIND_CQ] = CGROUP_CQ,
	[KIND_QP] = CGROUP_QP,		 [KIND_SRQ] = CGROUP_SRQ,	[KIND_MR] = CGROUP_MR,
	[KIND_CM_ID] = CGROUP_KEY_COUNT, [KIND_MR_MEM] = CGROUP_MR_MEM,
};

static const struct restrack_kind *const dumps[KIND_MR_MEM] = {
	[KIND_CTX] = &restrack_ctx,	[KIND_PD] = &restrack_pd,   [KIND_CQ] = &restrack_cq,
	[KIND_QP] = &restrack_qp,	[KIND_SRQ] = &restrack_srq, [KIND_MR] = &restrack_mr,
	[KIND_CM_ID] = &restrack_cm_id,
};

struct tally {
	const struct visit *visit;
	enum kind kind;
	size_t rows;
	struct idmap by_thread;
	VEC(struct holding *) threadless;
	struct idmap cm_users; /* by lqpn: the kernel module whose CM ID has that QP */
};

static struct holding *add_holding(const struct visit *visit, const struct owner *owner)
{
	struct holding *holding = reading_own(visit->reading, xcalloc(1, sizeof(*holding)));

	holding->owner = *owner;
	holding->device = visit->kept;
	vec_push(&visit->reading->holdings, holding);
	return holding;
}

/* With no cgroup mount, as under "ip netns exec", a thread that /proc shows has no path to miss. */
static bool is_hidden(struct task *thread)
{
	const struct cgroup_mount *mount;

	return task_is_unread(thread) && (!cgroup_mount_find(&mount) || !task_comm(thread));
}

static int fail_unread(const struct task *thread)
{
	error_set("The cgroups of some owners cannot be read, such as that of thread %u.",
		  task_id(thread));
	return hint(-EACCES,
		    "Run this where /proc shows every process, in the host's cgroup namespace.");
}

static struct owner describe(const struct visit *visit, struct task *thread)
{
	struct reading *reading = visit->reading;
	struct owner owner = {
		.cgroup = reading_keep(reading, task_cgroup(thread)),
		.job = reading_keep(reading, task_job(thread)),
	};
	uint64_t pinned, limit;
	struct task *process;

	if (is_hidden(thread))
		reading_tolerate(reading, fail_unread(thread));
	if (!visit->scope->processes)
		return owner;
	/* Where /proc hides a thread, its id is still more than nothing. */
	process = task_process(thread) ?: thread;
	owner.pid = number_value(task_id(process));
	owner.comm = text_value(reading_keep(reading, task_comm(process)));
	owner.user = reading_keep(reading, task_user(thread));
	if (task_memlock(thread, &pinned, &limit))
		owner.memlock = limited_value(pinned, limit);
	return owner;
}

static struct holding *threadless_holding(struct tally *tally, const char *module)
{
	struct owner owner = { .comm = text_value(module ?: "unknown"),
			       .is_kernel = module != NULL };

	vec_for_each(known, &tally->threadless)
		if ((*known)->owner.is_kernel == owner.is_kernel &&
		    streq((*known)->owner.comm.text, owner.comm.text))
			return *known;
	owner.comm.text = reading_keep(tally->visit->reading, owner.comm.text);
	owner.comm.bracketed = true;
	vec_push(&tally->threadless, add_holding(tally->visit, &owner));
	return tally->threadless.items[tally->threadless.count - 1];
}

/* The connection manager makes the QPs of NVMe, NFS and the like, under its own name. */
static struct holding *kernel_holding(struct tally *tally, const struct record *record)
{
	const char *module = attr_string(record_attr(record, RDMA_NLDEV_ATTR_RES_KERN_NAME));
	struct holding *holding = NULL;
	uint64_t lqpn;

	if (!module || !record_number(record, RDMA_NLDEV_ATTR_RES_LQPN, &lqpn))
		return threadless_holding(tally, module);
	if (tally->kind == KIND_QP)
		holding = idmap_get(&tally->cm_users, lqpn);
	holding = holding ?: threadless_holding(tally, module);
	if (tally->kind == KIND_CM_ID)
		idmap_put(&tally->cm_users, lqpn, holding);
	return holding;
}

static inline struct holding *holding_of(struct tally *tally, const struct record *record)
{
	struct task *thread = owner_thread(record);
	struct holding *holding;

	if (unlikely(!thread))
		return kernel_holding(tally, record);
	holding = idmap_get(&tally->by_thread, (uintptr_t)thread);
	if (unlikely(!holding)) {
		struct owner owner = describe(tally->visit, thread);

		holding = add_holding(tally->visit, &owner);
		holding->thread = task_id(thread);
		idmap_put(&tally->by_thread, (uintptr_t)thread, holding);
	}
	return holding;
}

static void count_qp(const struct visit *visit, const struct record *record,
		     struct holding *holding)
{
	struct qp qp = { holding, .state = record_number_or(record, RDMA_NLDEV_ATTR_RES_STATE, 0) };

	if (record_attr(record, RDMA_NLDEV_ATTR_DRIVER) && pace_is_supported(visit->device))
		qp.pace_rate = keyed_find(record->attrs, RDMA_EXT_KEY_PACE_RATE, false).number;
	holding->fastest_qp = MAX(holding->fastest_qp, qp.pace_rate ?: UINT64_MAX);
	holding->qps_in_error += qp.state >= QP_SQE;
	if (!visit->scope->qps)
		return;
	qp.lqpn = record_number_or(record, RDMA_NLDEV_ATTR_RES_LQPN, 0);
	qp.rqpn = record_number_or(record, RDMA_NLDEV_ATTR_RES_RQPN, 0);
	qp.pdn = record_number_or(record, RDMA_NLDEV_ATTR_RES_PDN, 0);
	qp.port = record_port(record);
	qp.sq_psn = record_number_or(record, RDMA_NLDEV_ATTR_RES_SQ_PSN, 0);
	qp.type = record_number_or(record, RDMA_NLDEV_ATTR_RES_TYPE, 0);
	ranges_add(&holding->lqpns, qp.lqpn, qp.lqpn);
	vec_push(&visit->reading->qps, qp);
}

static int count_object(const struct record *record, void *context)
{
	struct tally *tally = context;
	const struct scope *scope = tally->visit->scope;
	struct holding *holding = holding_of(tally, record);

	holding->counts[tally->kind]++;
	if (tally->kind == KIND_MR)
		holding->counts[KIND_MR_MEM] += restrack_registered_bytes(record);
	else if (tally->kind == KIND_QP)
		count_qp(tally->visit, record, holding);
	if (++tally->rows % ROWS_BETWEEN_PAUSES == 0 && scope->meanwhile)
		scope->meanwhile(scope->context);
	return 0;
}

/* Reads the ports' totals on both sides of the dump, so that they cover all that it saw. */
static int list_qps_for_traffic(const struct visit *visit, const struct restrack_query *query)
{
	struct reading *reading = visit->reading;
	size_t first = reading->port_packets.count;
	uint64_t started;
	int err;

	for (uint32_t port = 1; port <= visit->device->port_count; port++)
		if (!sysfs_is_representor(visit->device, port))
			vec_push(&reading->port_packets,
				 (struct port_packets){
					 visit->kept, port,
					 .before = read_port_packets(visit->device, port) });
	started = clock_now();
	err = restrack_list(query);
	if (!err)
		vec_push(&reading->qp_dumps,
			 (struct qp_dump){ visit->kept, (started + clock_now()) / 2 });
	for (size_t i = first; i < reading->port_packets.count; i++)
		reading->port_packets.items[i].after =
			read_port_packets(visit->device, reading->port_packets.items[i].port);
	return err;
}

static void count_kind(struct tally *tally, enum kind kind)
{
	const struct visit *visit = tally->visit;
	const struct restrack_query query = { dumps[kind], .link.device = visit->device,
					      .driver_details = true, .handler = count_object,
					      .context = tally };
	struct gap gap = { visit->kept, .kind = kind };
	int err;

	if (visit->scope->only_kinds && !(visit->scope->only_kinds & KIND_BIT(kind)))
		return;
	if (!restrack_is_listed(query.kind, visit->device)) {
		vec_push(&visit->reading->gaps, gap);
		return;
	}
	tally->kind = kind;
	err = kind == KIND_QP && visit->scope->traffic ? list_qps_for_traffic(visit, &query) :
							 restrack_list(&query);
	if (!err)
		return;
	reading_tolerate(visit->reading, hint(err, "The %ss of %s are not counted.",
					      query.kind->name, visit->device->name));
	gap.has_failed = true;
	vec_push(&visit->reading->gaps, gap);
}

static void count_kinds(const struct visit *visit, const enum kind *kinds, size_t count)
{
	struct tally tally = { .visit = visit };

	for (size_t i = 0; i < count; i++)
		count_kind(&tally, kinds[i]);
	idmap_clear(&tally.by_thread, NULL);
	idmap_clear(&tally.cm_users, NULL);
	vec_free(&tally.threadless);
}

/* A device's maxima never change and no other device gets its index, so once is enough. */
static void add_ceiling(const struct visit *visit)
{
	static struct idmap known;
	struct device_maxima *maxima = idmap_get(&known, visit->device->index);

	if (!maxima) {
		maxima = xcalloc(1, sizeof(*maxima));
		idmap_put(&known, visit->device->index, maxima);
	}
	/* A new device may have had no node yet. */
	if (!maxima->qp)
		*maxima = verbs_device_maxima(visit->device);
	vec_push(&visit->reading->ceilings, (struct ceiling){ visit->kept,
							      { [KIND_PD] = maxima->pd,
								[KIND_CQ] = maxima->cq,
								[KIND_QP] = maxima->qp,
								[KIND_SRQ] = maxima->srq,
								[KIND_MR] = maxima->mr } });
}

int read_objects(struct visit *visit)
{
	/* CM IDs come before QPs, whose users they name. */
	static const enum kind kinds[] = {
		KIND_CTX, KIND_PD, KIND_CQ, KIND_CM_ID, KIND_QP, KIND_MR
	};

	count_kinds(visit, kinds, ARRAY_SIZE(kinds));
	if (visit->scope->maxima)
		add_ceiling(visit);
	return 0;
}

int read_srqs(struct visit *visit)
{
	count_kinds(visit, &(enum kind){ KIND_SRQ }, 1);
	return 0;
}

static uint64_t qp_key(const struct device *device, uint32_t lqpn, uint32_t port)
{
	return device_key(device, lqpn > 1 ? lqpn : lqpn | port << 24);
}

const struct qp *reading_qp(struct reading *objects, const struct device *device, uint32_t lqpn,
			    uint32_t port)
{
	if (!objects->qps_by_number.count)
		vec_for_each(qp, &objects->qps)
			idmap_put(&objects->qps_by_number,
				  qp_key(qp->holding->device, qp->lqpn, qp->port), qp);
	return idmap_get(&objects->qps_by_number, qp_key(device, lqpn, port));
}

const struct qp *survey_qp(const struct survey *survey, const struct qp_counter *counter,
			   uint32_t lqpn)
{
	return reading_qp(survey->parts[PART_OBJECTS], counter->device, lqpn, counter->port);
}
