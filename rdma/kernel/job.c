// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/job.h"

#include "base/util.h"

#define CONTAINER_ID_LENGTH 64
#define SHORT_CONTAINER_ID_LENGTH 12
#define POD_UID_LENGTH_MIN 32

static const char hex_digits[] = "0123456789abcdef";

/* One cgroup's name, with the name of its parent. */
struct step {
	const char *parent, *name;
	bool under_slurm, under_kubernetes;
};

static const char *after(const char *text, const char *prefix)
{
	return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

/* .../slurmstepd.scope/job_7/step_0, or on cgroup v1 /slurm/uid_1000/job_7 */
static char *slurm_job(const struct step *step)
{
	const char *id = step->under_slurm ? after(step->name, "job_") : NULL;

	return id && *id && !id[strspn(id, "0123456789")] ? xasprintf("slurm:%s", id) : NULL;
}

/* /kubepods/burstable/podUID, or kubepods-burstable-podUID.slice with _ for each - in the UID */
static char *pod(const struct step *step)
{
	const char *dash = strstr(step->name, "-pod");
	const char *uid = after(dash ? dash + 1 : step->name, "pod");
	size_t length = uid ? strspn(uid, "0123456789abcdef-_") : 0;
	char *job;

	if (!step->under_kubernetes || length < POD_UID_LENGTH_MIN)
		return NULL;
	job = xasprintf("pod:%.*s", (int)length, uid);
	for (char *c = job; (c = strchr(c, '_'));)
		*c = '-';
	return job;
}

static char *container(const char *runtime, const char *id)
{
	if (!id || strspn(id, hex_digits) != CONTAINER_ID_LENGTH)
		return NULL;
	return xasprintf("%s:%.*s", runtime, SHORT_CONTAINER_ID_LENGTH, id);
}

static char *workload(const struct step *step)
{
	const char *docker_id =
		streq(step->parent, "docker") ? step->name : after(step->name, "docker-");

	return slurm_job(step)			      ?:
		       pod(step)		      ?:
		       container("docker", docker_id) ?:
		       container("podman", after(step->name, "libpod-"));
}

/* The outermost workload, since its insides are its own business; or the innermost unit. */
char *job_from_cgroup(const char *path)
{
	AUTO_FREE char *names = xstrdup(path);
	struct step step = { .parent = "" };
	const char *unit = NULL;
	char *rest = NULL;

	for (step.name = strtok_r(names, "/", &rest); step.name;
	     step.name = strtok_r(NULL, "/", &rest)) {
		const char *suffix = strrchr(step.name, '.') ?: "";
		char *job = workload(&step);

		if (job)
			return job;
		if (streq(suffix, ".service") || streq(suffix, ".scope"))
			unit = step.name;
		step.under_slurm |= strstr(step.name, "slurm") != NULL;
		step.under_kubernetes |= strstr(step.name, "kubepods") != NULL;
		step.parent = step.name;
	}
	return unit ? xasprintf("systemd:%s", unit) : NULL;
}

char *job_from_proc(const char *text)
{
	AUTO_FREE char *lines = xstrdup(text);
	char *best = NULL;

	/* On cgroup v1, a Slurm job is also in slurmd.service in systemd's own hierarchy. */
	for (char *rest = lines; rest && (!best || starts_with(best, "systemd:"));) {
		const char *path = strchr(strsep(&rest, "\n"), '/');
		char *job = path ? job_from_cgroup(path) : NULL;

		if (job) {
			free(best);
			best = job;
		}
	}
	return best;
}
