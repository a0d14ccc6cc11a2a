// SPDX-License-Identifier: GPL-2.0-only
#include "survey/usage.h"

#include "kernel/cgroup_path.h"

/* A holding, with what the grouping leaves of its owner. */
struct member {
	struct owner owner;
	const struct holding *holding;
};

/* CM IDs are not charged. */
static const enum cgroup_key cgroup_keys[KIND_COUNT] = {
	[KIND_CTX] = CGROUP_UCTX,	 [KIND_PD] = CGROUP_PD,		[KIND_CQ] = CGROUP_CQ,
	[KIND_QP] = CGROUP_QP,		 [KIND_SRQ] = CGROUP_SRQ,	[KIND_MR] = CGROUP_MR,
	[KIND_CM_ID] = CGROUP_KEY_COUNT, [KIND_MR_MEM] = CGROUP_MR_MEM,
};

static struct owner narrow(const struct owner *owner, enum grouping by)
{
	struct owner rest = { .comm = text_value(owner->is_kernel ? "kernel" : "unknown") };

	if (by == BY_PROCESS)
		return *owner;
	if (by == BY_DEVICE)
		return (struct owner){};
	if (by == BY_USER && owner->user)
		return (struct owner){ .user = owner->user };
	/* A job's cgroup is the one above all of its members, which is found as they join. */
	if (by != BY_USER && (owner->cgroup || (by == BY_JOB && owner->job)))
		return (struct owner){ .cgroup = owner->cgroup, .job = owner->job };
	rest.comm.bracketed = true;
	return rest;
}

static int compare_text(const char *left, const char *right)
{
	return left && right ? strcmp(left, right) : COMPARE(!left, !right);
}

static int compare_owners(const struct owner *left, const struct owner *right, enum grouping by)
{
	if (left->pid.present || right->pid.present)
		return COMPARE(left->pid.number, right->pid.number);
	if (by == BY_JOB && (left->job || right->job))
		return compare_text(left->job, right->job);
	return compare_text(left->cgroup, right->cgroup)     ?:
		       compare_text(left->user, right->user) ?:
		       compare_text(left->comm.text, right->comm.text);
}

static int compare_members(const void *a, const void *b, void *by)
{
	const struct member *left = a, *right = b;

	return COMPARE(left->holding->device->index, right->holding->device->index) ?:
		       compare_owners(&left->owner, &right->owner, *(enum grouping *)by);
}

static int largest_first(const void *a, const void *b, void *by)
{
	const struct usage *left = *(struct usage *const *)a, *right = *(struct usage *const *)b;

	return COMPARE(right->objects, left->objects) ?:
		       COMPARE(right->counts[KIND_MR_MEM].number, left->counts[KIND_MR_MEM].number) ?:
		       COMPARE(left->device->index, right->device->index) ?:
		       compare_owners(&left->owner, &right->owner, *(enum grouping *)by);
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
	for_each_kind(kind)
		row->counts[kind] = number_value(0);
	vec_push(&table->rows, row);
	return row;
}

static void join(struct usage *row, const struct member *member)
{
	char *path = (char *)row->owner.cgroup;

	for_each_kind(kind) {
		row->counts[kind].number += member->holding->counts[kind];
		if (kind != KIND_MR_MEM)
			row->objects += member->holding->counts[kind];
	}
	row->qps_in_error += member->holding->qps_in_error;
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
			   enum cgroup_key key)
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
	row->hca_handle = charge(survey, account, CGROUP_HCA_HANDLE);
	row->hca_object = charge(survey, account, CGROUP_HCA_OBJECT);
	for_each_kind(kind) {
		enum cgroup_key key = cgroup_keys[kind];

		if (key != CGROUP_KEY_COUNT && account->keys[key].max != CGROUP_UNLIMITED)
			limit(&row->counts[kind], account->keys[key].max);
	}
}

static void add_device_limits(struct usage *row, const struct survey *survey)
{
	vec_for_each(ceiling, &survey->parts[PART_OBJECTS]->ceilings)
		for_each_kind(kind)
			if (ceiling->device->index == row->device->index && ceiling->max[kind])
				limit(&row->counts[kind], ceiling->max[kind]);
}

static void drop_unknown_counts(struct usage *row, const struct survey *survey)
{
	for_each_part(part)
		vec_for_each(gap, &survey->parts[part]->gaps)
			if (gap->device->index == row->device->index)
				row->counts[gap->kind] = (struct value){};
	if (!row->counts[KIND_MR].present)
		row->counts[KIND_MR_MEM] = (struct value){};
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

static void group(struct usage_table *table, const struct survey *survey,
		  const struct usage_query *query)
{
	enum grouping by = query->by;
	VEC(struct member) members = {};
	struct usage *row = NULL;

	for_each_part(part)
		vec_for_each(holding, &survey->parts[part]->holdings)
			if (!query->wanted || query->wanted(*holding, query->context))
				vec_push(&members, (struct member){ narrow(&(*holding)->owner, by),
								    *holding });
	vec_sort_with(&members, compare_members, &by);
	vec_for_each(member, &members) {
		if (!row || compare_members(member - 1, member, &by))
			row = add_row(table, member->holding->device, &member->owner);
		join(row, member);
		idmap_put(&table->by_holding, (uintptr_t)member->holding, row);
	}
	vec_free(&members);
}

void usage_table_fill(struct usage_table *table, const struct survey *survey,
		      const struct usage_query *query)
{
	enum grouping by = query->by;

	usage_table_clear(table);
	group(table, survey, query);
	if (by == BY_DEVICE && !query->wanted)
		add_idle_devices(table, survey);
	vec_for_each(row, &table->rows) {
		if (by == BY_DEVICE)
			add_device_limits(*row, survey);
		if ((*row)->owner.cgroup)
			add_cgroup_limits(*row, survey);
		(*row)->rate_max = survey_rate_cap(survey, (*row)->device, &(*row)->owner);
		drop_unknown_counts(*row, survey);
	}
	vec_sort_with(&table->rows, largest_first, &by);
}

void usage_table_clear(struct usage_table *table)
{
	vec_for_each(row, &table->rows)
		free(*row);
	vec_free(&table->rows);
	idmap_clear(&table->by_holding, NULL);
}

/* A QP that is newer than the reading of objects has no say. */
const struct usage *usage_of_counter(const struct usage_table *table, const struct survey *survey,
				     const struct qp_counter *counter)
{
	const struct usage *common = NULL;

	for_each_number(lqpn, &counter->lqpns) {
		const struct qp *qp = survey_qp(survey, counter->device, lqpn);
		const struct usage *row;

		if (!qp)
			continue;
		row = usage_of_qp(table, qp);
		if (!row || (common && row != common))
			return NULL;
		common = row;
	}
	return common;
}
