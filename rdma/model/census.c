// SPDX-License-Identifier: GPL-2.0-only
#include "model/survey.h"

#include "base/path.h"
#include "model/budget.h"

static const char *cgroup_of(const struct holding *holding)
{
	return holding->owner.cgroup ?: "";
}

static int compare_cgroups(const void *a, const void *b)
{
	return strcmp(cgroup_of(*(struct holding *const *)a),
		      cgroup_of(*(struct holding *const *)b));
}

static void forget(void *reading)
{
	reading_free(*(struct reading **)reading);
}

/* It is taken again once that costs a small share of the time, so a batch stays linear. */
static const struct reading *fresh_reading(const struct device *device, enum kind kind)
{
	static const struct cache_type cache = { sizeof(struct reading *), forget,
						 600 * NSEC_PER_SEC };
	const struct scope scope = { .device = device, .only_kinds = KIND_BIT(kind), .qps = true };
	struct reading **kept = host_cache_for(device->host, &cache, device_key(device, kind));
	struct reading *reading = *kept;

	if (reading && !reading->error &&
	    clock_now() < reading->started + reading->took * BUDGET_SHARE)
		return reading;
	reading_free(reading);
	reading = reading_take(device->host, part_of(kind), &scope);
	vec_sort(&reading->holdings, compare_cgroups);
	return *kept = reading;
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

int census_each_under(const struct device *device, enum kind kind, const char *path,
		      int (*visit)(const struct holding *holding, void *context), void *context)
{
	const struct reading *reading = fresh_reading(device, kind);
	int err = reading_error(reading);

	for (size_t i = first_from(reading, path); !err && i < reading->holdings.count; i++) {
		const struct holding *holding = reading->holdings.items[i];

		if (!starts_with(cgroup_of(holding), path))
			break;
		if (path_is_under(cgroup_of(holding), path))
			err = visit(holding, context);
	}
	return err;
}
