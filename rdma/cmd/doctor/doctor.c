// SPDX-License-Identifier: GPL-2.0-only
/* rdma doctor */
#include "cmd/doctor/doctor.h"

#include <stdarg.h>

#include "base/error.h"
#include "base/privilege.h"
#include "cmd/commands.h"
#include "cmd/fields.h"
#include "cmd/survey.h"
#include "kernel/remedy.h"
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

/* What the next tier would add, if this host can have it. */
static const char *next_tier(enum tier tier, const struct device *device)
{
	if (tier == TIER_KERNEL)
		return NULL;
	return remedy_for(tier == TIER_STOCK ? FEATURE_LISTINGS : FEATURE_CGROUP_KINDS, device);
}

static void report_tier(struct examination *examination, const struct device *device)
{
	static const char *const messages[TIER_COUNT] = {
		[TIER_STOCK] = "This is a stock kernel.",
		[TIER_MODULES] = "The rdma-tool modules are loaded.",
		[TIER_KERNEL] = "This kernel has the whole rdma-tool series.",
	};
	enum tier tier = tier_of(device);

	report(examination,
	       (struct finding){ LEVEL_OK, "tier", next_tier(tier, device),
				 .tier = tier_names[tier] },
	       "%s", messages[tier]);
}

/* Most of what a survey reads is open to all, so rights are named only if they were lacking. */
static void report_unread(struct examination *examination, enum part part, int err)
{
	bool lacks_rights = (err == -EACCES || err == -EPERM) &&
			    !(privilege_has(CAP_DAC_OVERRIDE) && privilege_has(CAP_SYS_PTRACE));
	AUTO_FREE char *rights =
		xasprintf("This needs CAP_DAC_OVERRIDE and CAP_SYS_PTRACE on the host: %s.",
			  privilege_remedy());
	AUTO_FREE char *message = error_save();
	char *rest = message;
	const char *cause = strsep(&rest, "\n"), *remedy = NULL;

	/* An error's last line is its remedy. */
	while (rest && *rest)
		remedy = strsep(&rest, "\n");
	if (!remedy && lacks_rights)
		remedy = rights;
	report(examination,
	       (struct finding){ LEVEL_WARNING, "survey",
				 .remedy = remedy ?: "'dmesg' may say more." },
	       "Not all %s could be read: %s", part_names[part], cause);
}

/* Not SRQs: no check needs them, and they can take minutes. */
static void take_survey(struct examination *examination)
{
	static const enum part parts[] = { PART_PORTS, PART_LIMITS, PART_OBJECTS, PART_COUNTERS };
	const struct scope scope = { examination->request->args[0].word, .processes = true,
				     .maxima = true };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		int err = survey_read(&examination->survey, parts[i], &scope);

		if (err)
			report_unread(examination, parts[i], err);
	}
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
				       "Run 'modprobe ib_core' on the host, or use a kernel with CONFIG_INFINIBAND." },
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
