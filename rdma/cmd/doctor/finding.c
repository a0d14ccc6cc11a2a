// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/doctor/doctor.h"

void report(struct examination *examination, struct finding finding, const char *format, ...)
{
	const struct record record = { .device = finding.device, .data = &finding };
	AUTO_FREE char *message = formatted(format);

	finding.message = message;
	examination->request->failed |= finding.level == LEVEL_ERROR;
	examination->err = examination->err ?: request_emit(&record, examination->request);
}
