// SPDX-License-Identifier: GPL-2.0-only
/* --interval: a listing of counters again and again, with rates in place of totals. */
#include <errno.h>

#include "cmd/stat/stat.h"
#include "kernel/counters.h"
#include "model/statistic.h"

struct sampler {
	struct request *request;
	int (*list)(struct request *request);
	/* The statistics of each port, MR or QP counter. What disappears is forgotten. */
	struct idmap previous, latest;
	struct counter_values rates;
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

static void free_statistics(void *statistics)
{
	vec_free((struct statistics *)statistics);
	free(statistics);
}

static int take_totals(const struct record *record, void *context)
{
	struct sampler *sampler = context;
	const struct statistics *before = idmap_get(&sampler->previous, source_of(record));
	struct record with_rates = *record;
	struct statistics *now;
	struct value rates;

	if (idmap_get(&sampler->latest, source_of(record)))
		return 0;
	now = xcalloc(1, sizeof(*now));
	statistics_add_reply(record, now);
	idmap_put(&sampler->latest, source_of(record), now);
	if (!before)
		return 0;
	sampler->rates.count = 0;
	vec_for_each(statistic, now) {
		struct value rate = statistic_increase(statistic, before);

		rate.number = per_second(rate.number, now->time - before->time);
		if (rate.present)
			vec_push(&sampler->rates,
				 (struct pair){ statistic->name, FORMAT_UINT, rate });
	}
	rates = pairs_value(sampler->rates.items, sampler->rates.count);
	with_rates.data = &rates;
	return request_put(sampler->request, &with_rates);
}

/* The device is looked up anew each time. One that is gone has no rows. */
static int sample(void *context, bool is_first)
{
	struct sampler *sampler = context;
	struct request *request = sampler->request;
	struct arg *link = request->args;
	int err = link->word && !is_first ? link->param->kind->parse(link) : 0;

	idmap_clear(&sampler->previous, free_statistics);
	sampler->previous = sampler->latest;
	sampler->latest = (struct idmap){};
	if (err)
		return err == -ENODEV ? 0 : err;
	return sampler->list(request) ?: is_first && request->failed && !sampler->latest.count;
}

int list_totals_or_rates(struct request *request, int (*list)(struct request *))
{
	struct sampler sampler = { request, .list = list };
	int err;

	if (!request->options->interval)
		return list(request);

	request->intercept = take_totals;
	request->intercept_context = &sampler;
	err = request_repeat(request, sample, &sampler);
	request->intercept_context = NULL;

	idmap_clear(&sampler.previous, free_statistics);
	idmap_clear(&sampler.latest, free_statistics);
	vec_free(&sampler.rates);
	return err;
}
