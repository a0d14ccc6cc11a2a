// SPDX-License-Identifier: GPL-2.0-only
/* --interval: a listing of counters again and again, with rates in place of totals. */
#include "base/clock.h"
#include "base/error.h"
#include "base/idmap.h"
#include "cmd/stat/stat.h"
#include "kernel/nldev.h"
#include "kernel/snapshot.h"
#include "record/rate.h"

/* The totals of one port, MR or QP counter at one time. */
struct totals {
	uint64_t time;
	struct attrs values;
};

struct sampler {
	struct request *request;
	/* Only these two are kept, so what disappears is forgotten. */
	struct idmap previous, latest;
	struct counter_values before, now;
};

/* A device that is made again under its old name has a new index, and so starts afresh. */
static uint64_t source_of(const struct record *record)
{
	uint64_t id = 0;

	if (!record_number(record, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, &id) &&
	    !record_number(record, RDMA_NLDEV_ATTR_RES_MRN, &id))
		record_number(record, RDMA_NLDEV_ATTR_PORT_INDEX, &id);
	return device_key(record->device, id);
}

static struct totals *copy_totals(struct attrs totals)
{
	struct totals *copy = xcalloc(1, sizeof(*copy) + totals.length);

	if (totals.length)
		memcpy(copy + 1, totals.data, totals.length);
	*copy = (struct totals){ clock_now(), { (const char *)(copy + 1), totals.length } };
	return copy;
}

/* It is at @usual_place, unless optional counters were switched meanwhile. */
static const struct pair *find_total(const struct counter_values *totals, const char *name,
				     size_t usual_place)
{
	for (size_t i = 0; i < totals->count; i++) {
		const struct pair *total = &totals->items[(usual_place + i) % totals->count];

		if (streq(total->label, name))
			return total;
	}
	return NULL;
}

static struct value rates_between(struct sampler *sampler, const struct totals *earlier,
				  const struct totals *later)
{
	struct pair *rates;
	size_t count = 0;

	counter_values_read(&sampler->before, earlier->values);
	counter_values_read(&sampler->now, later->values);
	rates = sampler->now.items;
	for (size_t i = 0; i < sampler->now.count; i++) {
		struct pair now = sampler->now.items[i];
		const struct pair *before = find_total(&sampler->before, now.label, i);

		if (!before)
			continue;
		now.value.number =
			per_second(total_increase(before->value.number, now.value.number),
				   later->time - earlier->time);
		rates[count++] = now;
	}
	return count ? pairs_value(rates, count) : (struct value){};
}

static int take_totals(const struct record *record, void *context)
{
	struct sampler *sampler = context;
	uint64_t source = source_of(record);
	const struct totals *earlier = idmap_get(&sampler->previous, source);
	struct record with_rates = *record;
	struct totals *later;
	struct value rates;

	if (idmap_get(&sampler->latest, source))
		return 0;
	later = copy_totals(attr_payload(record_attr(record, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS)));
	idmap_put(&sampler->latest, source, later);
	if (!earlier)
		return 0;
	rates = rates_between(sampler, earlier, later);
	with_rates.data = &rates;
	return request_put(sampler->request, &with_rates);
}

/* List again with all that is cached looked up anew. A device that is gone has no rows. */
static int sample_again(struct sampler *sampler, int (*list)(struct request *))
{
	struct arg *link = &sampler->request->args[0];
	int err = 0;

	idmap_clear(&sampler->previous, free);
	sampler->previous = sampler->latest;
	sampler->latest = (struct idmap){};
	snapshot_end();
	if (link->word)
		err = link->param->kind->parse(link);
	return err == -ENODEV ? 0 : err ?: list(sampler->request);
}

static int sample(struct sampler *sampler, int (*list)(struct request *))
{
	struct request *request = sampler->request;
	const struct options *options = request->options;
	uint64_t due = clock_now();
	int err = list(request);

	if (err || (request->failed && !sampler->latest.count))
		return err;
	for (uint64_t left = options->count ?: UINT64_MAX; left && !err;) {
		clock_sleep_period(&due, options->interval);
		err = sample_again(sampler, list);
		if (!err && --left)
			err = request_next_listing(request, request->command->records);
	}
	return err;
}

int list_totals_or_rates(struct request *request, int (*list)(struct request *))
{
	struct sampler sampler = { .request = request };
	int err;

	if (!request->options->interval)
		return list(request);

	request->intercept = take_totals;
	request->intercept_context = &sampler;
	err = sample(&sampler, list);
	request->intercept = NULL;
	request->intercept_context = NULL;

	idmap_clear(&sampler.previous, free);
	idmap_clear(&sampler.latest, free);
	vec_free(&sampler.before);
	vec_free(&sampler.now);
	return err;
}
