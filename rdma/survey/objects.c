// SPDX-License-Identifier: GPL-2.0-only
/* Who holds what: each dump once, added up by thread. */
#include "base/error.h"
#include "kernel/owner.h"
#include "kernel/restrack.h"
#include "kernel/verbs.h"
#include "record/keyed.h"
#include "survey/parts.h"

/* Fewer than a message holds, and a power of two. */
#define ROWS_BETWEEN_PAUSES 128

const char *const kind_names[] = {
	[KIND_CTX] = "ctx", [KIND_PD] = "pd", [KIND_CQ] = "cq",	      [KIND_QP] = "qp",
	[KIND_SRQ] = "srq", [KIND_MR] = "mr", [KIND_CM_ID] = "cm_id", [KIND_MR_MEM] = "mr_mem",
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
};

static struct holding *add_holding(const struct visit *visit, const struct owner *owner)
{
	struct holding *holding = reading_own(visit->reading, xcalloc(1, sizeof(*holding)));

	holding->owner = *owner;
	holding->device = visit->kept;
	vec_push(&visit->reading->holdings, holding);
	return holding;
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

static inline struct holding *holding_of(struct tally *tally, const struct record *record)
{
	struct task *thread = owner_thread(record);
	struct holding *holding;

	if (unlikely(!thread))
		return threadless_holding(tally,
					  attr_string(record_attr(record,
								  RDMA_NLDEV_ATTR_RES_KERN_NAME)));
	holding = idmap_get(&tally->by_thread, (uintptr_t)thread);
	if (unlikely(!holding)) {
		struct owner owner = describe(tally->visit, thread);

		holding = add_holding(tally->visit, &owner);
		idmap_put(&tally->by_thread, (uintptr_t)thread, holding);
	}
	return holding;
}

static void keep_qp(const struct visit *visit, const struct record *record,
		    const struct holding *holding)
{
	struct qp qp = {
		.holding = holding,
		.lqpn = record_number_or(record, RDMA_NLDEV_ATTR_RES_LQPN, 0),
		.rqpn = record_number_or(record, RDMA_NLDEV_ATTR_RES_RQPN, 0),
		.port = record_port(record),
		.type = record_number_or(record, RDMA_NLDEV_ATTR_RES_TYPE, 0),
		.state = record_number_or(record, RDMA_NLDEV_ATTR_RES_STATE, 0),
	};

	if (record_attr(record, RDMA_NLDEV_ATTR_DRIVER))
		qp.pace_rate = keyed_find(record->attrs, RDMA_EXT_KEY_PACE_RATE, false).number;
	vec_push(&visit->reading->qps, qp);
}

static int count_object(const struct record *record, void *context)
{
	struct tally *tally = context;
	const struct scope *scope = tally->visit->scope;
	struct holding *holding = holding_of(tally, record);

	holding->counts[tally->kind]++;
	if (tally->kind == KIND_MR) {
		holding->counts[KIND_MR_MEM] += restrack_registered_bytes(record);
	} else if (tally->kind == KIND_QP) {
		holding->qps_in_error +=
			record_number_or(record, RDMA_NLDEV_ATTR_RES_STATE, 0) >= QP_SQE;
		if (scope->qps)
			keep_qp(tally->visit, record, holding);
	}
	if (++tally->rows % ROWS_BETWEEN_PAUSES == 0 && scope->meanwhile)
		scope->meanwhile(scope->context);
	return 0;
}

static void count_objects(const struct visit *visit, bool srqs)
{
	struct tally tally = { .visit = visit };
	struct restrack_query query = { .link.device = visit->device,
					.driver_details = true,
					.handler = count_object,
					.context = &tally };

	for (tally.kind = 0; tally.kind < KIND_MR_MEM; tally.kind++) {
		int err;

		query.kind = dumps[tally.kind];
		err = (tally.kind == KIND_SRQ) == srqs ? restrack_list(&query) : 0;
		if (!err)
			continue;
		reading_tolerate(visit->reading, hint(err, "The %ss of %s are not counted.",
						      query.kind->name, visit->device->name));
		vec_push(&visit->reading->gaps, (struct gap){ visit->kept, tally.kind });
	}
	idmap_clear(&tally.by_thread, NULL);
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
	count_objects(visit, false);
	if (visit->scope->maxima)
		add_ceiling(visit);
	return 0;
}

int read_srqs(struct visit *visit)
{
	count_objects(visit, true);
	return 0;
}

const struct qp *survey_qp(const struct survey *survey, const struct device *device, uint32_t lqpn)
{
	struct reading *objects = survey->parts[PART_OBJECTS];

	if (!objects->qps_by_number.count)
		vec_for_each(qp, &objects->qps)
			idmap_put(&objects->qps_by_number,
				  device_key(qp->holding->device, qp->lqpn), qp);
	return idmap_get(&objects->qps_by_number, device_key(device, lqpn));
}
