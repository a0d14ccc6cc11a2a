// SPDX-License-Identifier: GPL-2.0-only
#include "base/clock.h"
#include "base/error.h"
#include "survey/parts.h"
#include "survey/selection.h"

const char *const part_names[] = {
	[PART_PORTS] = "ports",	      [PART_LIMITS] = "limits", [PART_OBJECTS] = "objects",
	[PART_COUNTERS] = "counters", [PART_SRQS] = "srqs",
};

static int (*const readers[PART_COUNT])(struct visit *visit) = {
	[PART_PORTS] = read_ports,	 [PART_LIMITS] = read_caps, [PART_OBJECTS] = read_objects,
	[PART_COUNTERS] = read_counters, [PART_SRQS] = read_srqs,
};

void *reading_own(struct reading *reading, void *allocation)
{
	vec_push(&reading->allocations, allocation);
	return allocation;
}

const char *reading_keep(struct reading *reading, const char *text)
{
	return text ? reading_own(reading, xstrdup(text)) : NULL;
}

void reading_tolerate(struct reading *reading, int err)
{
	if (err && !reading->error)
		reading->error = error_save();
}

void reading_keep_owner(struct reading *reading, struct owner *owner)
{
	owner->comm.text = reading_keep(reading, owner->comm.text);
	owner->user = reading_keep(reading, owner->user);
	owner->cgroup = reading_keep(reading, owner->cgroup);
	owner->job = reading_keep(reading, owner->job);
}

int reading_error(const struct reading *reading)
{
	if (!reading->error)
		return 0;
	error_restore(xstrdup(reading->error));
	return -EIO;
}

const struct device *reading_device(const struct reading *reading, const struct device *device)
{
	vec_for_each(kept, &reading->devices)
		if ((*kept)->index == device->index)
			return *kept;
	return NULL;
}

static const struct device *keep_device(struct reading *reading, const struct device *device)
{
	struct device *copy = reading_own(reading, xmemdup(device, sizeof(*device)));

	copy->next = NULL;
	copy->netns = NULL;
	copy->netns_name = reading_keep(reading, device->netns_name);
	copy->name = reading_keep(reading, device->name);
	copy->attrs.data = reading_own(reading, xmemdup(device->attrs.data, device->attrs.length));
	vec_push(&reading->devices, copy);
	return copy;
}

static struct reading *new_reading(enum part part)
{
	struct reading *reading = xcalloc(1, sizeof(*reading));

	reading->part = part;
	return reading;
}

struct reading *reading_take(enum part part, const struct scope *scope)
{
	struct reading *reading = new_reading(part);
	struct device_array devices = {};

	reading->started = clock_now();
	reading_tolerate(reading, select_devices(scope, &devices));
	vec_for_each(device, &devices) {
		struct visit visit = { reading, scope, *device, keep_device(reading, *device) };

		reading_tolerate(reading, readers[part](&visit));
	}
	vec_free(&devices);
	if (part == PART_LIMITS)
		reading_tolerate(reading, finish_limits(reading));
	reading->took = clock_now() - reading->started;
	return reading;
}

void reading_free(struct reading *reading)
{
	if (!reading)
		return;
	vec_for_each(holding, &reading->holdings)
		ranges_free(&(*holding)->lqpns);
	vec_for_each(allocation, &reading->allocations)
		free(*allocation);
	vec_free(&reading->allocations);
	vec_free(&reading->devices);
	vec_free(&reading->ports);
	vec_free(&reading->accounts);
	vec_free(&reading->unreadable_cgroups);
	vec_free(&reading->caps);
	cgroup_caps_free(&reading->cgroup_caps);
	idmap_clear(&reading->process_caps, NULL);
	vec_free(&reading->holdings);
	vec_free(&reading->gaps);
	vec_free(&reading->qps);
	idmap_clear(&reading->qps_by_number, NULL);
	vec_free(&reading->qp_dumps);
	vec_free(&reading->port_packets);
	vec_free(&reading->losses);
	vec_free(&reading->charges);
	vec_free(&reading->ceilings);
	vec_free(&reading->counters);
	vec_free(&reading->advice);
	free(reading->error);
	free(reading);
}

void survey_init(struct survey *survey)
{
	for_each_part(part)
		survey->parts[part] = new_reading(part);
}

void survey_free(struct survey *survey)
{
	for_each_part(part)
		reading_free(survey->parts[part]);
}

struct reading *survey_update(struct survey *survey, struct reading *reading)
{
	struct reading *replaced = survey->parts[reading->part];

	follow_ports(reading, replaced);
	follow_counters(reading, replaced);
	follow_qps(reading, replaced);
	if (reading->part == PART_OBJECTS)
		take_charges(reading, survey->parts[PART_LIMITS]);
	survey->parts[reading->part] = reading;
	return replaced;
}

int survey_read(struct survey *survey, enum part part, const struct scope *scope)
{
	reading_free(survey_update(survey, reading_take(part, scope)));
	return reading_error(survey->parts[part]);
}
