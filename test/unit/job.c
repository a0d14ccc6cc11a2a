// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/job.h"

#include "base/util.h"
#include "harness/check.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define UID "1b4e28ba-2fa1-11d2-883f-0016d3cca427"
#define UNIT_UID "1b4e28ba_2fa1_11d2_883f_0016d3cca427"

TEST(paths_name_their_jobs)
{
	static const char *const cases[][2] = {
		{ "/system.slice/slurmstepd.scope/job_42/step_0/user/task_0", "slurm:42" },
		{ "/system.slice/node7_slurmstepd.scope/job_42/step_batch", "slurm:42" },
		{ "/slurm/uid_1000/job_42/step_extern", "slurm:42" },
		{ "/system.slice/slurmstepd.scope/system", "systemd:slurmstepd.scope" },
		{ "/kubepods/burstable/pod" UID "/" ID, "pod:" UID },
		{ "/kubepods.slice/kubepods-pod" UNIT_UID ".slice/docker-" ID ".scope",
		  "pod:" UID },
		{ "/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-pod" UNIT_UID
		  ".slice/cri-containerd-" ID ".scope",
		  "pod:" UID },
		{ "/docker/" ID, "docker:0123456789ab" },
		{ "/system.slice/docker-" ID ".scope/system.slice/a.service",
		  "docker:0123456789ab" },
		{ "/machine.slice/libpod-" ID ".scope/container", "podman:0123456789ab" },
		{ "/system.slice/docker.service", "systemd:docker.service" },
		{ "/user.slice/user-1000.slice/user@1000.service/app.slice/a.scope",
		  "systemd:a.scope" },
		{ "/", "" },
		{ "/job_42", "" },
		{ "/slurm/job_", "" },
		{ "/kubepods/podium", "" },
		{ "/system.slice", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FREE char *job = job_from_cgroup(cases[i][0]);

		CHECK_STR(job ?: "", cases[i][1]);
	}
}

TEST(a_job_in_any_v1_hierarchy_beats_the_unit_of_its_daemon)
{
	AUTO_FREE char *job = job_from_proc("5:name=systemd:/system.slice/slurmd.service\n"
					    "4:freezer:/slurm/uid_1000/job_42/step_0\n"
					    "0::/system.slice/slurmd.service");

	CHECK_STR(job, "slurm:42");
}
