// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"

#include "base/error.h"

int request_survey(struct request *request, struct survey *survey, const struct scope *scope,
		   unsigned int parts)
{
	const char *printed = "";

	for_each_part(part) {
		int err = parts & PART_BIT(part) ? survey_read(survey, request->host, part, scope) :
						   0;

		if (!err || streq(printed, error_text()))
			continue;
		printed = survey->parts[part]->error;
		err = request_tolerate(request, err);
		if (err)
			return err;
	}
	return 0;
}
