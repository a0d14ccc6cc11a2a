// SPDX-License-Identifier: GPL-2.0-only
#include "model/usage.h"

#include "base/path.h"
#include "model/rows.h"

const enum kind unlisted_kinds[] = { KIND_AH, KIND_MW, KIND_FLOW };

struct ranking {
	const struct usage_query *query;
	enum counter_class traffic;
};

static int compare_rows_of(const struct member *left, const struct member *right, enum grouping by)
{
	int order = COMPARE(left->device->index, right->device->index);

	return order ?: owner_compare(&left->owner, &right->owner, by);
}

/* Within a row holdings come first, since the first member gives the row its owner. */
static int compare_members(const void *a, const void *b, void *by)
{
	const struct member *left = a, *right = b;
	int order = compare_rows_of(left, right, *(enum grouping *)by);

	order = order ?: COMPARE(!left->holding, !right->holding);
	order = order ?: COMPARE(left->is_only_states, right->is_only_states);
	return order ?: COMPARE(!!left->loss, !!right->loss);
}

static int compare_ranks(const void *a, const void *b, void *context)
{
	const struct usage *left = *(struct usage *const *)a, *right = *(struct usage *const *)b;
	const struct ranking *ranking = context;
	int order = 0;

	if (ranking->query->busiest_first)
		order = COMPARE(right->flow.of[ranking->traffic].number,
				left->flow.of[ranking->traffic].number);
	order = order ?: COMPARE(right->objects, left->objects);
	order = order ?:
			COMPARE(right->counts[KIND_MR_MEM].number,
				left->counts[KIND_MR_MEM].number);
	order = order ?: COMPARE(left->device->index, right->device->index);
	if (ranking->query->by == BY_PEER)
		return order ?: peer_compare(left->peer, right->peer);
	return order ?: owner_compare(&left->owner, &right->owner, ranking->query->by);
}

/* Bytes rank the rows only if every row that sends has them. */
static void rank(struct usage_table *table, const struct usage_query *query)
{
	struct ranking ranking = { query, CLASS_TX_BYTES };

	vec_for_each(row, &table->rows)
		if ((*row)->flow.of[CLASS_TX_PACKETS].number &&
		    !(*row)->flow.of[CLASS_TX_BYTES].present)
			ranking.traffic = CLASS_TX_PACKETS;
	vec_sort_with(&table->rows, compare_ranks, &ranking);
}

/* The row keeps its own copy of the cgroup's path behind it, to cut down. */
static struct usage *add_row(struct usage_table *table, const struct device *device,
			     const struct owner *owner)
{
	size_t path_size = owner->cgroup ? strlen(owner->cgroup) + 1 : 0;
	struct usage *row = xcalloc(1, sizeof(*row) + path_size);

	row->owner = *owner;
	row->device = device;
	if (owner->cgroup)
		row->owner.cgroup = memcpy(row + 1, owner->cgroup, path_size);
	for_each_counted_kind(kind)
		row->counts[kind] = number_value(0);
	vec_push(&table->rows, row);
	return row;
}

static void add_counts(struct usage *row, const struct holding *holding)
{
	for_each_counted_kind(kind) {
		row->counts[kind].number += holding->counts[kind];
		if (kind != KIND_MR_MEM)
			row->objects += holding->counts[kind];
	}
	/* Nothing tells what a kernel module has of these. */
	for_each_extra(held) {
		if (held == HELD_OTHER || holding->owner.is_kernel)
			continue;
		value_add(&row->extras[EXTRA(held)], number_value(holding->extras[EXTRA(held)]));
		if (held < HELD_OTHER)
			row->objects += holding->extras[EXTRA(held)];
	}
	row->lacks_qp_states |= holding->counts[KIND_QP] > 0;
	row->has_devx |= holding->has_devx;
}

static void add_states(struct usage *row, const struct holding *holding)
{
	row->qps_in_error += holding->qps_in_error;
	row->fastest_qp = MAX(row->fastest_qp, holding->fastest_qp);
}

static void join(struct usage *row, const struct member *member)
{
	char *path = (char *)row->owner.cgroup;

	if (member->loss) {
		row->unmeasured = number_value(DOUBT_CHANGED);
		row->has_lost_counters |= member->loss->has_left;
		return;
	}
	if (member->holding)
		add_states(row, member->holding);
	if (member->is_only_states) {
		row->lacks_qp_states &= !member->holding->counts[KIND_QP];
		return;
	}
	if (member->holding)
		add_counts(row, member->holding);
	if (member->holding && !member->owner.pid.present)
		owner_intersect(&row->owner, &member->owner);
	row->may_have_others |= member->may_have_others;
	value_add(&row->other, member->other);
	row->objects += member->other.number;
	row->has_unknown_others |= !member->other.present && !member->is_never_charged;
	while (path && member->owner.cgroup && !path_is_under(member->owner.cgroup, path) &&
	       path_go_up(path))
		;
}

static void limit(struct value *value, uint64_t max)
{
	*value = limited_value(value->number, max);
}

/* These two are not ours to count: they include objects that no dump lists. */
static struct value charge(const struct survey *survey, const struct cgroup_account *account,
			   enum kind key)
{
	const struct cgroup_figures *figures = &account->keys[key];

	account = figures->max_from ? survey_account(survey, account->device, figures->max_from) :
				      NULL;
	return account ? limited_value(account->keys[key].used, figures->max) : (struct value){};
}

static void add_cgroup_limits(struct usage *row, const struct survey *survey)
{
	const struct cgroup_account *account =
		survey_account(survey, row->device, row->owner.cgroup);

	if (!account)
		return;
	row->hca_handle = charge(survey, account, KIND_HCA_HANDLE);
	row->hca_object = charge(survey, account, KIND_HCA_OBJECT);
	for_each_limited_kind(kind)
		if (kinds[kind].name && account->keys[kind].max != CGROUP_UNLIMITED)
			limit(&row->counts[kind], account->keys[kind].max);
	for (enum held held = HELD_AH; held < HELD_OTHER; held++) {
		uint64_t max = account->keys[unlisted_kinds[EXTRA(held)]].max;

		if (row->extras[EXTRA(held)].present && max != CGROUP_UNLIMITED)
			limit(&row->extras[EXTRA(held)], max);
	}
}

static void add_device_limits(struct usage *row, const struct survey *survey)
{
	vec_for_each(ceiling, &survey->parts[PART_OBJECTS]->ceilings)
		for_each_counted_kind(kind)
			if (ceiling->device->index == row->device->index && ceiling->max[kind])
				limit(&row->counts[kind], ceiling->max[kind]);
}

static void drop_unknown_counts(struct usage *row, const struct survey *survey)
{
	const uint32_t *probed = survey_probed(survey, row->device);

	row->lacks_qp_states &= probed != NULL;
	for_each_part(part) {
		vec_for_each(gap, &survey->parts[part]->gaps) {
			if (gap->device->index != row->device->index)
				continue;
			row->lacks_qp_states |= gap->kind == KIND_QP;
			if (!probed)
				row->counts[gap->kind] = (struct value){};
		}
	}
	for_each_extra(held)
		if (!probed || !(*probed & HELD_BIT(held)))
			row->extras[EXTRA(held)] = (struct value){};
	if (!row->counts[KIND_MR].present)
		row->counts[KIND_MR_MEM] = (struct value){};
	if (row->has_unknown_others)
		row->other = (struct value){};
}

/* A QP stays under the caps of the cgroup that it was made in, wherever its process goes. */
static void add_rate_cap(struct usage *row, const struct survey *survey)
{
	for_each_rate_kind(kind) {
		struct value cap = survey_rate_cap(survey, row->device, &row->owner, kind);

		if (row->fastest_qp <= cap.number)
			row->rate_max[kind] = cap;
	}
}

static void add_vf_cap(struct usage *row, const struct survey *survey)
{
	struct value cap = survey_vf_cap(survey, row->device);
	struct value *total = &row->rate_max[RATE_TOTAL];

	if (cap.present && (!total->present || cap.number < total->number))
		*total = cap;
}

static void add_idle_devices(struct usage_table *table, const struct survey *survey)
{
	vec_for_each(device, &survey->parts[PART_OBJECTS]->devices) {
		bool listed = false;

		vec_for_each(row, &table->rows)
			listed |= (*row)->device->index == (*device)->index;
		if (!listed)
			add_row(table, *device, &(struct owner){});
	}
}

static struct member member_of(const struct survey *survey, enum part part,
			       const struct holding *holding, enum grouping by)
{
	return (struct member){
		owner_narrow(&holding->owner, by),
		holding->device,
		holding,
		.other = number_if(part == PART_COUNTS && !holding->owner.is_kernel,
				   holding->extras[EXTRA(HELD_OTHER)]),
		.is_only_states = part != PART_COUNTS && survey_probed(survey, holding->device),
	};
}

static void gather(struct members *members, const struct survey *survey,
		   const struct usage_query *query)
{
	for_each_part(part)
		vec_for_each(each, &survey->parts[part]->holdings)
			if (usage_wants(query, &(*each)->owner))
				vec_push(members, member_of(survey, part, *each, query->by));
	share_unlisted(members, survey, query);
	vec_for_each(loss, &survey->parts[PART_OBJECTS]->losses)
		if (usage_wants(query, &loss->owner))
			vec_push(members, (struct member){ owner_narrow(&loss->owner, query->by),
							   loss->device, .loss = loss });
}

static void group(struct usage_table *table, const struct survey *survey,
		  const struct usage_query *query)
{
	enum grouping by = query->by;
	struct members members = {};
	struct usage *row = NULL;

	gather(&members, survey, query);
	vec_sort_with(&members, compare_members, &by);
	vec_for_each(member, &members) {
		/* An owner of whom nothing is left gets no row. */
		if (member == members.items || compare_rows_of(member - 1, member, by))
			row = member->loss || member->is_only_states ?
				      NULL :
				      add_row(table, member->device, &member->owner);
		if (row)
			join(row, member);
		if (member->holding && row)
			idmap_put(&table->by_holding, (uintptr_t)member->holding, row);
	}
	vec_free(&members);
}

void usage_table_fill(struct usage_table *table, const struct survey *survey,
		      const struct usage_query *query)
{
	enum grouping by = query->by;

	usage_table_clear(table);
	(by == BY_PEER ? group_by_peer : group)(table, survey, query);
	if (by == BY_DEVICE && !query->wanted)
		add_idle_devices(table, survey);
	vec_for_each(row, &table->rows) {
		if (by == BY_DEVICE)
			add_device_limits(*row, survey);
		if ((*row)->owner.cgroup)
			add_cgroup_limits(*row, survey);
		add_rate_cap(*row, survey);
		add_vf_cap(*row, survey);
		drop_unknown_counts(*row, survey);
	}
	add_traffic(table, survey);
	rank(table, query);
}

void usage_table_clear(struct usage_table *table)
{
	vec_for_each(row, &table->rows)
		free(*row);
	vec_free(&table->rows);
	idmap_clear(&table->by_holding, NULL);
	idmap_clear(&table->by_qp, NULL);
}
