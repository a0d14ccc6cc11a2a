// SPDX-License-Identifier: GPL-2.0-only
#include "survey/census.h"

#include "base/error.h"
#include "base/path.h"
#include "survey/budget.h"

struct census {
	char device_name[DEVICE_NAME_MAX + 1];
	enum kind kind;
	struct reading *reading; /* its holdings sorted by cgroup */
};

static const char *cgroup_of(const struct holding *holding)
{
	return holding->owner.cgroup ?: "";
}

static int compare_cgroups(const void *a, const void *b)
{
	return strcmp(cgroup_of(*(struct holding *const *)a),
		      cgroup_of(*(struct holding *const *)b));
}

static struct census *find_census(const char *device_name, enum kind kind)
{
	static VEC(struct census) censuses;
	struct census added = { .kind = kind };

	vec_for_each(census, &censuses)
		if (census->kind == kind && streq(census->device_name, device_name))
			return census;
	memccpy(added.device_name, device_name, '\0', DEVICE_NAME_MAX);
	vec_push(&censuses, added);
	return &censuses.items[censuses.count - 1];
}

/* It is taken again once that costs a small share of the time, so a batch stays linear. */
static const struct reading *fresh_reading(const char *device_name, enum kind kind)
{
	struct census *census = find_census(device_name, kind);
	const struct scope scope = { device_name, .only_kinds = KIND_BIT(kind), .qps = true };
	struct reading *reading = census->reading;

	if (reading && !reading->error &&
	    clock_now() < reading->started + reading->took * BUDGET_SHARE)
		return reading;
	reading_free(reading);
	census->reading = reading_take(kind == KIND_SRQ ? PART_SRQS : PART_OBJECTS, &scope);
	vec_sort(&census->reading->holdings, compare_cgroups);
	return census->reading;
}

static size_t first_from(const struct reading *reading, const char *path)
{
	size_t low = 0, high = reading->holdings.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcmp(cgroup_of(reading->holdings.items[middle]), path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int census_each_under(const char *device_name, uint32_t device_index, enum kind kind,
		      const char *path, int (*visit)(const struct holding *holding, void *context),
		      void *context)
{
	const struct reading *reading = fresh_reading(device_name, kind);
	int err = reading_error(reading);

	for (size_t i = first_from(reading, path); !err && i < reading->holdings.count; i++) {
		const struct holding *holding = reading->holdings.items[i];

		if (!starts_with(cgroup_of(holding), path))
			break;
		if (path_is_under(cgroup_of(holding), path) &&
		    (device_index == UINT32_MAX || device_index == holding->device->index))
			err = visit(holding, context);
	}
	return err;
}
