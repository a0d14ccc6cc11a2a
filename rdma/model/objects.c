// SPDX-License-Identifier: GPL-2.0-only
/* Who holds what: each dump once, added up by thread. */
#include "base/error.h"
#include "kernel/feature.h"
#include "kernel/recording.h"
#include "kernel/restrack.h"
#include "kernel/sysfs.h"
#include "kernel/task.h"
#include "kernel/verbs.h"
#include "model/budget.h"
#include "model/parts.h"
#include "record/keyed.h"
#include "uapi/rdma/rdma_ext.h"

/* Fewer than a message holds, and a power of two. */
#define ROWS_BETWEEN_PAUSES 128

struct tally {
	const struct visit *visit;
	enum kind kind;
	size_t rows;
	VEC(struct holding *) threadless;
	struct idmap cm_users; /* by lqpn: the kernel module whose CM ID has that QP */
	/* If the probe has said whose each QP is: the holdings of those that are wanted, by id. */
	const struct holders *holders;
	struct idmap wanted_qps;
	enum rdma_driver_id driver; /* if the scope has traffic */
};

static struct holding *threadless_holding(struct tally *tally, const char *module)
{
	struct owner owner = { .comm = text_value(module ?: "unknown"),
			       .is_kernel = module != NULL };

	vec_for_each(known, &tally->threadless)
		if ((*known)->owner.is_kernel == owner.is_kernel &&
		    streq((*known)->owner.comm.text, owner.comm.text))
			return *known;
	owner.comm.bracketed = true;
	vec_push(&tally->threadless,
		 reading_add_holding(tally->visit->reading, tally->visit->device, 0, &owner));
	return tally->threadless.items[tally->threadless.count - 1];
}

/* The connection manager makes the QPs of NVMe, NFS and the like, under its own name. */
static struct holding *kernel_holding(struct tally *tally, const struct record *record)
{
	const char *module = maker_module(record);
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

static struct holding *thread_holding(const struct visit *visit, struct task *thread)
{
	struct owner owner;

	reading_tolerate(visit->reading, owner_describe(thread, visit->scope->processes, &owner));
	if (visit->scope->traffic)
		owner.id = owner_identify(thread);
	return reading_add_holding(visit->reading, visit->device, thread->id, &owner);
}

static inline struct holding *holding_of(struct tally *tally, const struct record *record)
{
	const struct visit *visit = tally->visit;
	struct task *thread;

	if (tally->holders)
		return idmap_get(&tally->wanted_qps, restrack_id(&kinds[KIND_QP], record->attrs));
	thread = maker_thread(record);
	if (unlikely(!thread))
		return kernel_holding(tally, record);
	return idmap_get(&visit->reading->by_thread, device_key(visit->device, thread->id)) ?:
		       thread_holding(visit, thread);
}

static void count_qp(const struct tally *tally, const struct record *record,
		     struct holding *holding)
{
	const struct visit *visit = tally->visit;
	struct qp qp = { holding, .state = record_number_or(record, RDMA_NLDEV_ATTR_RES_STATE, 0) };

	if (record_attr(record, RDMA_NLDEV_ATTR_DRIVER) &&
	    device_has(visit->device, FEATURE_PACING))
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
	qp.driver = tally->driver;
	qp.peer = visit->scope->peers ? read_peer(visit, record) : NULL;
	ranges_add(&holding->lqpns, qp.lqpn, qp.lqpn);
	vec_push(&visit->reading->qps, qp);
}

static int count_object(const struct record *record, void *context)
{
	struct tally *tally = context;
	const struct scope *scope = tally->visit->scope;
	struct holding *holding = holding_of(tally, record);

	tally->visit->reading->state_queries += !!tally->holders;
	if (!holding)
		return 0;
	holding->counts[tally->kind]++;
	if (tally->kind == KIND_MR)
		holding->counts[KIND_MR_MEM] += restrack_registered_bytes(record);
	else if (tally->kind == KIND_QP)
		count_qp(tally, record, holding);
	if (++tally->rows % ROWS_BETWEEN_PAUSES == 0 && scope->meanwhile)
		scope->meanwhile(scope->context);
	return 0;
}

/* The kernel asks the driver about each QP of a dump, wanted or not. */
static int list_objects(const struct restrack_query *query)
{
	const struct tally *tally = query->context;

	if (!tally->holders || tally->wanted_qps.count == tally->holders->qps.count)
		return restrack_list(query);
	vec_for_each(qp, &tally->holders->qps) {
		int err = idmap_get(&tally->wanted_qps, qp->id) ? restrack_get(query, qp->id) : 0;

		if (err && err != -ENOENT)
			return err;
	}
	return 0;
}

/* Reads the ports' totals on both sides of the dump, so that they cover all that it saw. */
static int list_qps_for_traffic(const struct visit *visit, const struct restrack_query *query)
{
	struct reading *reading = visit->reading;
	size_t first = reading->port_packets.count;
	struct tally *tally = query->context;
	uint64_t time;
	int err;

	tally->driver = device_driver(visit->device);
	for (uint32_t port = 1; port <= visit->device->port_count; port++)
		if (!sysfs_is_representor(visit->device, port))
			vec_push(&reading->port_packets,
				 (struct port_packets){
					 visit->device, port,
					 .before = read_port_packets(visit->device, port) });
	time = host_now(visit->device->host);
	err = list_objects(query);
	time = (time + host_now(visit->device->host)) / 2;
	if (!err)
		idmap_put(&reading->dump_times, visit->device->index, xmemdup(&time, sizeof(time)));
	recording_repeat(visit->device->host->recording, true);
	for (size_t i = first; i < reading->port_packets.count; i++)
		reading->port_packets.items[i].after =
			read_port_packets(visit->device, reading->port_packets.items[i].port);
	recording_repeat(visit->device->host->recording, false);
	return err;
}

static void count_kind(struct tally *tally, enum kind kind)
{
	const struct visit *visit = tally->visit;
	const struct restrack_query query = { &kinds[kind],
					      .link.device = visit->device,
					      .driver_details = true,
					      .paths = visit->scope->peers,
					      .handler = count_object,
					      .context = tally };
	struct gap gap = { visit->device, .kind = kind };
	int err;

	if (visit->scope->only_kinds && !(visit->scope->only_kinds & KIND_BIT(kind)))
		return;
	if (!restrack_is_listed(query.kind, visit->device)) {
		vec_push(&visit->reading->gaps, gap);
		return;
	}
	tally->kind = kind;
	if (kind == KIND_QP && query.paths)
		prepare_peers(visit);
	err = kind == KIND_QP && visit->scope->traffic ? list_qps_for_traffic(visit, &query) :
							 list_objects(&query);
	if (!err)
		return;
	reading_tolerate(visit->reading,
			 hint(err,
			      tally->holders ? "The states of the %ss of %s are not known." :
					       "The %ss of %s are not counted.",
			      query.kind->noun, visit->device->name));
	gap.has_failed = true;
	vec_push(&visit->reading->gaps, gap);
}

/* Only its row tells whether a QP is under its owner's rate cap. */
static bool needs_qp_states(const struct visit *visit)
{
	bool has_caps = false;

	if (visit->scope->qps || visit->scope->qp_states)
		return true;
	return device_has(visit->device, FEATURE_PACING) &&
	       (pace_list_bindings(visit->device, PACE_ANY_INDEX, note_record, &has_caps) ||
		has_caps);
}

/*
 * Leaving QPs out makes it harder to rule out that a sequence number has wrapped, so it is done
 * only where they are many. A recording has just the whole dump.
 */
static void choose_qps(struct tally *tally)
{
	const struct holders *holders = tally->holders;
	const struct scope *scope = tally->visit->scope;
	AUTO_FREE struct holding **holdings = xcalloc(holders->count, sizeof(struct holding *));
	bool takes_all = !scope->wanted || holders->qps.count <= BUDGET_QUERIES_PER_SECOND ||
			 tally->visit->device->host->recording;

	for (size_t i = 0; i < holders->count; i++) {
		if (!holders->items[i].counts[HELD_QP])
			continue;
		holdings[i] = probed_holding(tally->visit, &holders->items[i]);
		if (!takes_all && !scope->wanted(&holdings[i]->owner, scope->wanted_context))
			holdings[i] = NULL;
	}
	vec_for_each(qp, &holders->qps)
		if (holdings[qp->holder])
			idmap_put(&tally->wanted_qps, qp->id, holdings[qp->holder]);
}

/* False if the probe fails after all. */
static bool read_qp_states(const struct visit *visit)
{
	CLEANUP(holders_free) struct holders holders = {};
	struct tally tally = { .visit = visit, .holders = &holders };

	if (holders_read(visit->device, true, &holders))
		return false;
	choose_qps(&tally);
	count_kind(&tally, KIND_QP);
	idmap_clear(&tally.wanted_qps, NULL);
	return true;
}

/* The gaps matter if the next reading of counts is without this device. */
static bool leave_to_probe(const struct visit *visit, const enum kind *list, size_t count)
{
	bool reads_qps = visit->reading->part == PART_OBJECTS && needs_qp_states(visit);

	if (reads_qps && !read_qp_states(visit))
		return false;
	for (size_t i = 0; i < count; i++)
		if (list[i] != KIND_QP || !reads_qps)
			vec_push(&visit->reading->gaps,
				 (struct gap){ visit->device, list[i], true });
	return true;
}

static int count_kinds(const struct visit *visit, const enum kind *list, size_t count)
{
	struct tally tally = { .visit = visit };

	if (probe_counts(visit) && leave_to_probe(visit, list, count))
		return 0;
	for (size_t i = 0; i < count; i++)
		count_kind(&tally, list[i]);
	idmap_clear(&tally.cm_users, NULL);
	vec_free(&tally.threadless);
	return 0;
}

static void add_ceiling(const struct visit *visit)
{
	const struct verbs_facts *facts = verbs_facts(visit->device, true);
	const struct ceiling ceiling = { visit->device,
					 { [KIND_PD] = facts->max_pd,
					   [KIND_CQ] = facts->max_cq,
					   [KIND_QP] = facts->max_qp,
					   [KIND_SRQ] = facts->max_srq,
					   [KIND_MR] = facts->max_mr } };

	vec_push(&visit->reading->ceilings, ceiling);
}

int read_objects(struct visit *visit)
{
	/* CM IDs come before QPs, whose users they name. */
	static const enum kind list[] = {
		KIND_CTX, KIND_PD, KIND_CQ, KIND_CM_ID, KIND_QP, KIND_MR
	};

	if (visit->scope->maxima)
		add_ceiling(visit);
	return count_kinds(visit, list, ARRAY_SIZE(list));
}

int read_srqs(struct visit *visit)
{
	return count_kinds(visit, &(enum kind){ KIND_SRQ }, 1);
}
