// SPDX-License-Identifier: GPL-2.0-only
/* rdma doctor */
#include "cmd/doctor/doctor.h"

#include <stdarg.h>

#include "base/error.h"
#include "cmd/commands.h"
#include "cmd/fields.h"
#include "cmd/survey.h"
#include "kernel/tier.h"

static const char *const levels[] = { "ok", "note", "warning", "error" };

static enum tone tone_of_level(uint64_t level)
{
	static const enum tone tones[] = { TONE_GOOD, TONE_NONE, TONE_WARNING, TONE_BAD };

	return tones[level];
}

static const struct names level_names = { NAMES(levels), .tone = tone_of_level };

#define FINDING(name) MEMBER(struct finding, name)

static const struct field fields[] = {
	{ "level", FORMAT_ENUM, "error means that jobs cannot run", FINDING(level),
	  .names = &level_names, .text = "% " },
	{ "check", FORMAT_STRING, "what was looked at", FINDING(check), .text = "%: " },
	{ "tier", FORMAT_STRING, "stock, modules or kernel", FINDING(tier),
	  .flags = FIELD_JSON_ONLY },
	IFINDEX_FIELD(.flags = FIELD_JSON_ONLY),
	{ "ifname", FORMAT_STRING, "name of the device", .get = get_ifname,
	  .flags = FIELD_JSON_ONLY },
	{ "port", FORMAT_UINT, "port of the device", FINDING(port), .flags = FIELD_JSON_ONLY },
	{ "pid", FORMAT_UINT, "process", FINDING(pid), .flags = FIELD_JSON_ONLY },
	{ "cgroup", FORMAT_STRING, "cgroup", FINDING(cgroup), .flags = FIELD_JSON_ONLY },
	{ "message", FORMAT_STRING, "what was found", FINDING(message), .text = "%" },
	{ "remedy", FORMAT_STRING, "what to do about it", FINDING(remedy), .text = "\n%" },
	{},
};

static const struct record_type finding_records = { "doctor", fields, .unfiltered = true };

void report(struct examination *examination, struct finding finding, const char *format, ...)
{
	const struct record record = { .device = finding.device, .data = &finding };
	AUTO_FREE char *message = NULL;
	va_list args;

	va_start(args, format);
	message = xvasprintf(format, args);
	va_end(args);
	finding.message = message;
	examination->request->failed |= finding.level == LEVEL_ERROR;
	if (!examination->err)
		examination->err = request_emit(&record, examination->request);
}

static void report_tier(struct examination *examination, const struct device *device)
{
	static const struct {
		const char *message, *remedy;
	} tiers[TIER_COUNT] = {
		[TIER_STOCK] = { "This is a stock kernel.",
				 "The rdma-tool modules add fast and exact listings, counter sets and rate caps." },
		[TIER_MODULES] = { "The rdma-tool modules are loaded.",
				   "A kernel with the whole series adds cgroup limits on each kind of object and on memory." },
		[TIER_KERNEL] = { .message = "This kernel has the whole rdma-tool series." },
	};
	enum tier tier = tier_of(device);

	report(examination,
	       (struct finding){ LEVEL_OK, "tier", tiers[tier].remedy, .tier = tier_names[tier] },
	       "%s", tiers[tier].message);
}

/* Not SRQs: no check needs them, and they can take minutes. */
static void take_survey(struct examination *examination)
{
	static const enum part parts[] = { PART_PORTS, PART_LIMITS, PART_OBJECTS, PART_COUNTERS };
	const struct scope scope = { examination->request->args[0].word, .processes = true,
				     .maxima = true };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (survey_read(&examination->survey, parts[i], &scope))
			report(examination,
			       (struct finding){
				       LEVEL_WARNING, "survey",
				       .remedy = "Run this again as root; 'dmesg' may say more." },
			       "Not all %s could be read: %.*s", part_names[parts[i]],
			       (int)strcspn(error_text(), "\n"), error_text());
}

static int run_doctor(struct request *request)
{
	struct examination examination = { .request = request };
	const struct device *first;
	int err = device_list(&first);

	if (err == -EPROTONOSUPPORT) {
		report(&examination,
		       (struct finding){
			       LEVEL_ERROR, "module",
			       .remedy =
				       "Run 'modprobe ib_core', or use a kernel with CONFIG_INFINIBAND." },
		       "The kernel's RDMA support is not loaded.");
		return examination.err;
	}
	if (err)
		return err;
	report_tier(&examination, first);
	survey_init(&examination.survey);
	take_survey(&examination);
	check_ports(&examination);
	check_jobs(&examination);
	survey_free(&examination.survey);
	return examination.err;
}

const struct command cmd_doctor = {
	.help = "check that jobs can run, and say what to fix",
	.run = run_doctor,
	.params = (const struct param[]){ DEVICES_PARAM, {} },
	.records = &finding_records,
};
