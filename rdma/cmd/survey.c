// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/survey.h"

#include "base/error.h"
#include "survey/selection.h"
#include "survey/usage.h"

#define DEVICE_LIST_MAX 65536

static int parse_devices(struct arg *arg)
{
	struct device_array devices = {};
	int err = select_devices(&(struct scope){ .devices = arg->word }, &devices);

	vec_free(&devices);
	return err;
}

static const char *const groupings[] = {
	[BY_PROCESS] = "process", [BY_CGROUP] = "cgroup", [BY_USER] = "user",
	[BY_DEVICE] = "dev",	  [BY_JOB] = "job",	  NULL,
};

const struct arg_kind arg_devices = { "DEV[,DEV...]", .parse = parse_devices };
const struct arg_kind arg_device_names = { "DEV[,DEV...]", arg_parse_name, .max = DEVICE_LIST_MAX };
const struct arg_kind arg_grouping = { .parse = arg_parse_choice, .choices = groupings };

static const char *const sources[] = { [SOURCE_COUNTERS] = "counters", [SOURCE_PSN] = "psn" };
static const char *const doubts[] = {
	[DOUBT_CHANGED] = "changed",
	[DOUBT_WRAP] = "wrap",
	[DOUBT_NO_PORT_COUNT] = "no-port-count",
	[DOUBT_NO_PSN] = "no-psn",
};

const struct names traffic_source_names = { NAMES(sources) }, doubt_names = { NAMES(doubts) };

int get_netns(const struct record *record, UNUSED const struct field *field, struct value *value)
{
	*value = text_value(record->device->netns_name);
	return 0;
}

int survey_read_parts(struct request *request, struct survey *survey, const struct scope *scope,
		      unsigned int parts)
{
	const char *printed = "";

	for_each_part(part) {
		int err = parts & PART_BIT(part) ? survey_read(survey, part, scope) : 0;

		if (!err || streq(printed, error_text()))
			continue;
		printed = survey->parts[part]->error;
		err = request_tolerate(request, err);
		if (err)
			return err;
	}
	return 0;
}
