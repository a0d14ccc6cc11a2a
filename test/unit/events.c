// SPDX-License-Identifier: GPL-2.0-only
/* A survey that is kept up to date by events. */
#include "harness/check.h"
#include "model/usage.h"

static const struct device device = { .index = 3, .name = "mlx5_0" };

static void start(struct survey *survey)
{
	survey_init(survey);
	vec_push(&survey->parts[PART_OBJECTS]->devices, &device);
}

static struct object_event mr_of(const char *job, uint64_t start_time, bool is_destroyed)
{
	return (struct object_event){
		.device_index = device.index,
		.thread = 100,
		.owner = { .id = { 7, 100, start_time }, .cgroup = "/jobs", .job = job },
		.kind = KIND_MR,
		.bytes = 4096,
		.is_destroyed = is_destroyed,
	};
}

static bool take(struct survey *survey, struct object_event event)
{
	return survey_take_event(survey, &event);
}

TEST(a_reused_pid_starts_a_holding_of_its_own)
{
	CLEANUP(usage_table_clear) struct usage_table table = {};
	CLEANUP(survey_free) struct survey survey;

	start(&survey);
	for (int i = 0; i < 3; i++)
		CHECK(take(&survey, mr_of("slurm:1", 50, false)));
	CHECK(take(&survey, mr_of("slurm:1", 50, true)));
	CHECK(take(&survey, mr_of("slurm:2", 60, false)));

	usage_table_fill(&table, &survey, &(struct usage_query){ .by = BY_JOB });
	if (!CHECK_INT(table.rows.count, 2))
		return;
	CHECK_STR(table.rows.items[0]->owner.job, "slurm:1");
	CHECK_INT(table.rows.items[0]->counts[KIND_MR].number, 2);
	CHECK_INT(table.rows.items[0]->counts[KIND_MR_MEM].number, 8192);
	CHECK_STR(table.rows.items[1]->owner.job, "slurm:2");
	CHECK_INT(table.rows.items[1]->counts[KIND_MR].number, 1);
}

TEST(an_event_that_does_not_fit_asks_for_a_new_reading)
{
	struct object_event elsewhere = mr_of("slurm:1", 50, false);
	CLEANUP(survey_free) struct survey survey;

	start(&survey);
	elsewhere.device_index++;
	CHECK(!take(&survey, elsewhere));
	CHECK(!take(&survey, mr_of("slurm:1", 50, true)));
	CHECK(take(&survey, mr_of("slurm:1", 50, false)));
	CHECK(!take(&survey, mr_of("slurm:1", 60, true)));
	CHECK(take(&survey, mr_of("slurm:1", 50, true)));
	CHECK(!take(&survey, mr_of("slurm:1", 50, true)));
}
