// SPDX-License-Identifier: GPL-2.0-only
/*
 * Objects that no listing has: address handles, memory windows, flows, and all that is made through
 * mlx5's DEVX, as UCX's QPs and CQs are. Without the probe they show only as the difference between
 * what a cgroup is charged with and what its processes are listed with.
 */
#include "model/rows.h"

struct balance {
	uint64_t contexts, objects; /* listed */
	const struct holding *first;
	struct owner common; /* what their cgroups say of them all */
	bool has_many_rows;
};

static bool is_missing(const struct survey *survey, const struct device *device, enum kind kind,
		       bool only_if_failed)
{
	for_each_part(part)
		vec_for_each(gap, &survey->parts[part]->gaps)
			if (gap->device->index == device->index && gap->kind == kind &&
			    (gap->has_failed || !only_if_failed))
				return true;
	return false;
}

/*
 * A charge stays where its object was made. If the contexts do not add up, a process has moved,
 * began before the controller was on or cannot be seen, and the difference would be wrong.
 */
static struct value unlisted_in(const struct survey *survey, const struct charge *charge,
				const struct balance *balance)
{
	if (!balance->first || !survey->parts[PART_SRQS]->started)
		return (struct value){};
	for_each_counted_kind(kind)
		if (kind < KIND_MR_MEM && is_missing(survey, charge->device, kind, true))
			return (struct value){};
	if (balance->contexts != charge->handles &&
	    !is_missing(survey, charge->device, KIND_CTX, false))
		return (struct value){};
	return number_value(charge->objects - MIN(charge->objects, balance->objects));
}

static const struct charge *charge_of(const struct survey *survey, const struct holding *holding)
{
	const char *cgroup = holding->owner.cgroup;

	if (!cgroup || survey_probed(survey, holding->device))
		return NULL;
	return survey_charge(survey, holding->device, cgroup);
}

static void add_holding(struct balance *balance, const struct holding *holding,
			const struct usage_query *query)
{
	const struct owner *first = &(balance->first ?: holding)->owner;
	struct owner row = owner_narrow(&holding->owner, query->by);
	struct owner first_row = owner_narrow(first, query->by);

	if (!balance->first)
		balance->common = owner_narrow(&holding->owner, BY_CGROUP);
	owner_intersect(&balance->common, &holding->owner);
	balance->first = balance->first ?: holding;
	balance->contexts += holding->counts[KIND_CTX];
	for_each_counted_kind(kind)
		if (kind_counts_towards(kind, KIND_HCA_OBJECT))
			balance->objects += holding->counts[kind];
	balance->has_many_rows |=
		owner_compare(&row, &first_row, query->by) || !usage_wants(query, &holding->owner);
}

/* Where several rows share the cgroup, nobody knows whose they are, and they go by the cgroup. */
static void add_member(struct members *members, const struct charge *charge,
		       const struct balance *balance, struct value other,
		       const struct usage_query *query)
{
	struct owner owner = balance->has_many_rows ? balance->common : balance->first->owner;

	if (balance->has_many_rows)
		owner.cgroup = charge->cgroup;
	if (usage_wants(query, &owner))
		vec_push(members, (struct member){ owner_narrow(&owner, query->by), charge->device,
						   .other = other });
}

void share_unlisted(struct members *members, const struct survey *survey,
		    const struct usage_query *query)
{
	const struct reading *objects = survey->parts[PART_OBJECTS];
	AUTO_FREE struct balance *balances = xcalloc(objects->charges.count, sizeof(*balances));
	const struct charge *charge;

	for_each_part(part)
		vec_for_each(holding, &survey->parts[part]->holdings)
			if ((charge = charge_of(survey, *holding)))
				add_holding(&balances[charge - objects->charges.items], *holding,
					    query);
	vec_for_each(member, members) {
		const struct balance *balance;

		member->is_never_charged = member->holding->owner.is_kernel;
		charge = charge_of(survey, member->holding);
		if (!charge)
			continue;
		balance = &balances[charge - objects->charges.items];
		member->other = unlisted_in(survey, charge, balance);
		member->may_have_others = member->other.number;
		if (member->other.number && balance->has_many_rows &&
		    (query->by != BY_CGROUP || !streq(member->owner.cgroup, charge->cgroup)))
			member->other.present = false;
		member->other.number = 0;
	}
	for (size_t i = 0; i < objects->charges.count; i++) {
		struct value other = unlisted_in(survey, &objects->charges.items[i], &balances[i]);

		if (other.number)
			add_member(members, &objects->charges.items[i], &balances[i], other, query);
	}
}
