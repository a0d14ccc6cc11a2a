// SPDX-License-Identifier: GPL-2.0-only
/*
 * The packets that each QP has sent, from how far its send sequence number has moved. That needs
 * no counter and no privilege. But the number has 24 bits and its owner can set it, so the port's
 * own count of packets must vouch for it.
 */
#include "kernel/restrack.h"
#include "model/parts.h"
#include "model/statistic.h"

#define PSN_RANGE (UINT64_C(1) << 24)

/* What the QPs of one port add up to. */
struct audit {
	struct value port_packets; /* over a time that covers both dumps */
	uint64_t qp_packets;
};

static bool has_psn(const struct qp *qp)
{
	const struct device *device = qp->holding->device;

	if (!restrack_follows_psns(qp->driver) || qp->type == QP_TYPE_RAW_PACKET ||
	    qp->type == QP_TYPE_DRIVER)
		return false;
	return device_speaks(device, "ib") || device_speaks(device, "roce") ||
	       device_speaks(device, "opa");
}

static bool is_sending(const struct qp *qp)
{
	return qp->state == QP_RTS || qp->state == QP_SQD;
}

static bool is_same_connection(const struct qp *a, const struct qp *b)
{
	return a->pdn == b->pdn && a->rqpn == b->rqpn && a->port == b->port && a->type == b->type;
}

/* The QP's entry in the other reading. What it sent for another owner is not this one's. */
static const struct qp *counterpart(struct reading *other, const struct qp *qp)
{
	const struct qp *found = reading_qp(other, qp->holding->device, qp->lqpn, qp->port);

	if (!found || found->holding->thread != qp->holding->thread)
		return NULL;
	return owner_is_same(&found->holding->owner, &qp->holding->owner) ? found : NULL;
}

static enum doubt count_packets(const struct qp *qp, const struct qp *earlier, uint64_t *packets)
{
	*packets = 0;
	if (!is_sending(qp)) {
		bool was_connected = earlier && is_sending(earlier);
		bool has_failed_since =
			qp->state >= QP_SQE && (!earlier || earlier->state < QP_SQE);

		return was_connected || has_failed_since ? DOUBT_CHANGED : DOUBT_NONE;
	}
	if (!has_psn(qp))
		return DOUBT_NO_PSN;
	if (!earlier || !is_sending(earlier) || !is_same_connection(qp, earlier))
		return DOUBT_CHANGED;
	*packets = (qp->sq_psn - earlier->sq_psn) % PSN_RANGE;
	return DOUBT_NONE;
}

/* A READ moves the number when it is posted, so a QP can be somewhat ahead of the port. */
static bool exceeds_port(const struct audit *audit, uint64_t packets)
{
	return packets > audit->port_packets.number + audit->port_packets.number / 4;
}

static void start_audits(struct idmap *audits, const struct reading *now,
			 const struct reading *before)
{
	vec_for_each(later, &now->port_packets) {
		uint64_t port = device_key(later->device, later->port);
		struct audit *audit = idmap_need(audits, port, sizeof(*audit));

		vec_for_each(earlier, &before->port_packets)
			if (device_key(earlier->device, earlier->port) == port &&
			    earlier->before.present && later->after.present &&
			    later->after.number >= earlier->before.number)
				audit->port_packets =
					number_value(later->after.number - earlier->before.number);
	}
}

static struct audit *audit_of(const struct idmap *audits, const struct qp *qp)
{
	struct audit *audit = idmap_get(audits, device_key(qp->holding->device, qp->port));

	return audit && audit->port_packets.present ? audit : NULL;
}

/* A wrap would leave 2^24 of the port's packets that no QP accounts for. */
static enum doubt judge(const struct audit *audit, uint64_t packets)
{
	if (!audit)
		return DOUBT_NO_PORT_COUNT;
	if (audit->port_packets.number >= audit->qp_packets + PSN_RANGE)
		return DOUBT_WRAP;
	return packets && exceeds_port(audit, audit->qp_packets) ? DOUBT_CHANGED : DOUBT_NONE;
}

static void find_losses(struct reading *now, const struct reading *before)
{
	struct idmap noted = {};

	vec_for_each(qp, &before->qps) {
		const struct holding *holding = qp->holding;
		struct loss loss = { holding->owner,
				     .device = device_with_index(&now->devices,
								 holding->device->index) };

		if (!loss.device || !is_sending(qp) || counterpart(now, qp) ||
		    (!qp->peer && idmap_get(&noted, (uintptr_t)holding)))
			continue;
		idmap_put(&noted, (uintptr_t)holding, qp);
		loss.has_left =
			holding->thread &&
			!idmap_get(&now->by_thread, device_key(holding->device, holding->thread));
		reading_keep_owner(now, &loss.owner);
		if (qp->peer)
			loss.peer = reading_own(now, xmemdup(qp->peer, sizeof(*qp->peer)));
		vec_push(&now->losses, loss);
	}
	idmap_clear(&noted, NULL);
}

void follow_qps(struct reading *now, struct reading *before)
{
	struct idmap audits = {};

	if (!now->dump_times.count || !before->dump_times.count)
		return;
	start_audits(&audits, now, before);
	/* Until the second pass, each QP's rate holds its count of packets. */
	vec_for_each(qp, &now->qps) {
		uint64_t *packets = &qp->packets_per_second.number;
		struct audit *audit = audit_of(&audits, qp);

		qp->doubt = count_packets(qp, counterpart(before, qp), packets);
		if (audit && exceeds_port(audit, *packets))
			qp->doubt = DOUBT_CHANGED;
		else if (audit)
			audit->qp_packets += *packets;
	}
	vec_for_each(qp, &now->qps) {
		const struct device *device = qp->holding->device;
		uint64_t packets = qp->packets_per_second.number;
		const uint64_t *earlier = idmap_get(&before->dump_times, device->index);
		const uint64_t *later = idmap_get(&now->dump_times, device->index);

		if (!qp->doubt && is_sending(qp))
			qp->doubt = judge(audit_of(&audits, qp), packets);
		qp->packets_per_second = (struct value){};
		if (!qp->doubt && earlier && later)
			qp->packets_per_second =
				number_value(per_second(packets, *later - *earlier));
	}
	idmap_clear(&audits, free);
	find_losses(now, before);
}

bool survey_may_have_wrapped(const struct survey *survey)
{
	vec_for_each(qp, &survey->parts[PART_OBJECTS]->qps)
		if (qp->doubt == DOUBT_WRAP)
			return true;
	return false;
}
