// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/survey.h"

#include "base/error.h"
#include "survey/usage.h"

static int parse_devices(struct arg *arg)
{
	AUTO_FREE char *names = xstrdup(arg->word);
	int err = 0;

	for (char *rest = names; rest && !err;)
		err = device_find(strsep(&rest, ","), &arg->link.device);
	return err;
}

static const char *const groupings[] = {
	[BY_PROCESS] = "process", [BY_CGROUP] = "cgroup", [BY_USER] = "user",
	[BY_DEVICE] = "dev",	  [BY_JOB] = "job",	  NULL,
};

const struct arg_kind arg_devices = { "DEV[,DEV...]", .parse = parse_devices };
const struct arg_kind arg_grouping = { .parse = arg_parse_choice, .choices = groupings };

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
