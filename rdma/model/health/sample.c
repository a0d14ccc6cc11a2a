// SPDX-License-Identifier: GPL-2.0-only
#include "model/health/sample.h"

#include <inttypes.h>

#include "base/error.h"
#include "kernel/gid.h"
#include "kernel/path.h"
#include "kernel/restrack.h"
#include "kernel/sysfs.h"
#include "model/parts.h"

#define UNRATIONED UINT64_MAX

/* The rows of one device. They are held, since the probe tells their paths once, at the end. */
struct rows {
	VEC(struct attrs) held;
	struct idmap gids; /* by port: the struct ranges of its filled slots */
};

static int hold(const struct record *record, void *rows)
{
	vec_push(&((struct rows *)rows)->held,
		 (struct attrs){ xmemdup(record->attrs.data, record->attrs.length),
				 record->attrs.length });
	return 0;
}

static void free_slots(void *slots)
{
	ranges_free(slots);
	free(slots);
}

static void rows_free(struct rows *rows)
{
	vec_for_each(row, &rows->held)
		free((void *)row->data);
	vec_free(&rows->held);
	idmap_clear(&rows->gids, free_slots);
}

static struct restrack_query query_for(const struct device *device, record_handler handler,
				       void *context)
{
	return (struct restrack_query){ &kinds[KIND_QP],	.link.device = device,
					.driver_details = true, .paths = true,
					.handler = handler,	.context = context };
}

static void tolerate(struct sample *sample, int err)
{
	if (err && !sample->error)
		sample->error = error_save();
}

static int note_slot(const struct record *record, void *slots)
{
	uint32_t index = ((const struct gid *)record->data)->index;

	ranges_add(slots, index, index);
	return 0;
}

/* A slot stays empty for as long as a QP holds the GID that was in it. */
static struct value find_lost_gid(struct rows *rows, const struct record *qp)
{
	struct value index = path_number(qp, PATH_GID_INDEX);
	struct ranges *slots = idmap_get(&rows->gids, record_port(qp));

	if (!index.present)
		return index;
	if (!slots) {
		slots = idmap_need(&rows->gids, record_port(qp), sizeof(*slots));
		if (gid_list(qp->device, record_port(qp), note_slot, slots))
			ranges_add(slots, 0, UINT32_MAX);
		ranges_sort(slots);
	}
	return number_if(!ranges_contain(slots, index.number), index.number);
}

static void spell_peer(const struct record *qp, char peer[static INET6_ADDRSTRLEN])
{
	struct value lid = path_number(qp, PATH_DLID);
	struct in6_addr address;

	if (path_peer(qp, &address) > 0)
		address_format(&address, peer);
	else if (lid.present)
		snprintf(peer, INET6_ADDRSTRLEN, "LID %" PRIu64, lid.number);
}

static struct owner owner_of(struct reading *objects, const struct record *qp)
{
	const char *module = maker_module(qp);
	struct owner owner = { .comm = text_value(module), .is_kernel = module };
	struct task *thread = maker_thread(qp);

	if (thread)
		owner_describe(thread, true, &owner);
	reading_keep_owner(objects, &owner);
	return owner;
}

static void add_rows(struct sample *sample, struct reading *objects, const struct device *device,
		     struct rows *rows)
{
	vec_for_each(row, &rows->held) {
		struct record record = { .device = device };
		struct sampled_qp qp = { .device = device };

		record_set_attrs(&record, *row);
		qp.owner = owner_of(objects, &record);
		qp.id = restrack_id(&kinds[KIND_QP], *row);
		qp.port = record_port(&record);
		qp.sq_psn = record_number_or(&record, RDMA_NLDEV_ATTR_RES_SQ_PSN, 0);
		qp.rq_psn = record_number_or(&record, RDMA_NLDEV_ATTR_RES_RQ_PSN, 0);
		qp.type = record_number_or(&record, RDMA_NLDEV_ATTR_RES_TYPE, 0);
		qp.state = record_number_or(&record, RDMA_NLDEV_ATTR_RES_STATE, 0);
		qp.lost_gid = find_lost_gid(rows, &record);
		spell_peer(&record, qp.peer);
		vec_push(&sample->qps, qp);
	}
}

/* Owners take turns, so that one with many QPs cannot hide the others. Only the probe has ids. */
static void choose_ids(const struct device *device, uint64_t ration, struct ranges *ids)
{
	CLEANUP(holders_free) struct holders holders = {};
	AUTO_FREE uint64_t *seen = NULL;
	uint64_t owners = 0, each, taken = 0;

	for (uint64_t port = 1; port <= device->port_count && taken < ration; port++)
		if (!sysfs_is_representor(device, port) && ++taken)
			ranges_add(ids, port << 24 | 1, port << 24 | 1);
	if (holders_read(device, true, &holders))
		return;
	vec_for_each(holder, &holders)
		owners += holder->counts[HELD_QP] > 0;
	each = MAX((ration - taken) / MAX(owners, 1), 1);
	seen = xcalloc(holders.count + 1, sizeof(*seen));
	vec_for_each(qp, &holders.qps) {
		uint64_t stride = howmany(holders.items[qp->holder].counts[HELD_QP], each) ?: 1;

		if (seen[qp->holder]++ % stride == 0 && taken++ < ration)
			ranges_add(ids, qp->id, qp->id);
	}
	ranges_sort(ids);
}

/* One that has gone, or has no port, is just left out. */
static void get_each(const struct restrack_query *query, const struct ranges *ids)
{
	for_each_number(id, ids)
		restrack_get(query, id);
}

struct share {
	const struct device *device;
	uint64_t qps;
};

static uint64_t sample_device(struct sample *sample, struct reading *objects, struct share share,
			      uint64_t ration)
{
	CLEANUP(rows_free) struct rows rows = {};
	CLEANUP(ranges_free) struct ranges ids = {};
	const struct restrack_query query = query_for(share.device, hold, &rows);

	/* The management QPs have no peers, and are not worth loading a program for. */
	if (share.qps > share.device->port_count)
		path_prepare(share.device);
	if (share.qps <= ration || share.qps == UNRATIONED) {
		tolerate(sample, restrack_list(&query));
	} else {
		choose_ids(share.device, ration, &ids);
		get_each(&query, &ids);
		sample->left_out += share.qps - MIN(rows.held.count, share.qps);
	}
	add_rows(sample, objects, share.device, &rows);
	return MIN(share.qps, ration);
}

static int fewest_first(const void *a, const void *b)
{
	return COMPARE(((const struct share *)a)->qps, ((const struct share *)b)->qps);
}

static int by_device_and_owner(const void *a, const void *b)
{
	const struct sampled_qp *left = a, *right = b;
	int order = COMPARE(left->device->index, right->device->index);

	order = order ?: COMPARE(left->owner.pid.number, right->owner.pid.number);
	order = order ?: strcmp(left->owner.comm.text ?: "", right->owner.comm.text ?: "");
	return order ?: COMPARE(left->id, right->id);
}

/* What a device with few QPs leaves of its ration goes to the others. */
void sample_take(struct sample *sample, const struct survey *survey)
{
	struct reading *objects = survey->parts[PART_OBJECTS];
	VEC(struct share) shares = {};
	uint64_t left = SAMPLE_MAX;

	for_each_device(device, &objects->devices) {
		/* A recording has the whole dump, which costs it nothing, and no single rows. */
		uint64_t counts[KIND_COUNT] = { [KIND_QP] = UNRATIONED };
		int err = device->host->recording ? 0 : restrack_summary(device, counts);

		tolerate(sample, err);
		if (!err)
			vec_push(&shares, (struct share){ device, counts[KIND_QP] });
	}
	vec_sort(&shares, fewest_first);
	for (size_t i = 0; i < shares.count; i++)
		left -= sample_device(sample, objects, shares.items[i], left / (shares.count - i));
	vec_free(&shares);
	vec_sort(&sample->qps, by_device_and_owner);
}

static int compare_with_first(const struct record *record, void *by_id)
{
	struct sampled_qp *qp = idmap_get(by_id, restrack_id(&kinds[KIND_QP], record->attrs));

	if (qp)
		qp->stands_still =
			qp->sq_psn == record_number_or(record, RDMA_NLDEV_ATTR_RES_SQ_PSN, 0) &&
			qp->rq_psn == record_number_or(record, RDMA_NLDEV_ATTR_RES_RQ_PSN, 0);
	return 0;
}

void sample_again(struct sample *sample, const struct device *device)
{
	struct idmap by_id = {};
	const struct restrack_query query = query_for(device, compare_with_first, &by_id);
	CLEANUP(ranges_free) struct ranges ids = {};

	if (idmap_get(&sample->seen_twice, device->index) ||
	    !restrack_follows_psns(device_driver(device)))
		return;
	idmap_put(&sample->seen_twice, device->index, sample);
	vec_for_each(qp, &sample->qps) {
		if (qp->device->index != device->index || qp->type != QP_TYPE_RC ||
		    qp->state != QP_RTS)
			continue;
		idmap_put(&by_id, qp->id, qp);
		ranges_add(&ids, qp->id, qp->id);
	}
	if (device->host->recording)
		tolerate(sample, restrack_list(&query));
	else
		get_each(&query, &ids);
	idmap_clear(&by_id, NULL);
}

void sample_from_survey(struct sample *sample, const struct survey *survey)
{
	vec_for_each(qp, &survey->parts[PART_OBJECTS]->qps)
		if (qp->state >= QP_SQE)
			vec_push(&sample->qps,
				 (struct sampled_qp){ qp->holding->device, qp->holding->owner,
						      .id = qp->lqpn, .port = qp->port,
						      .type = qp->type, .state = qp->state });
	vec_sort(&sample->qps, by_device_and_owner);
}

bool sampled_is_management(const struct sampled_qp *qp)
{
	return qp->type == QP_TYPE_GSI && qp->owner.is_kernel;
}

void sample_free(struct sample *sample)
{
	vec_free(&sample->qps);
	idmap_clear(&sample->seen_twice, NULL);
	free(sample->error);
}
