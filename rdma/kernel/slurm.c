// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/slurm.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/idmap.h"
#include "kernel/cgroup_walk.h"
#include "kernel/snapshot.h"
#include "kernel/task.h"

#define TITLE_START "slurmstepd: ["

static struct idmap job_ids; /* by the inode of the job's cgroup; empty where unknown */

static void forget(void)
{
	idmap_clear(&job_ids, free);
}

struct search {
	uid_t daemon_user;
	char *id;
};

/* "slurmstepd: [7.batch]". Anyone can take such a title, but not the daemon's user with it. */
static char *id_in_title(struct task *task, uid_t daemon_user)
{
	AUTO_FREE char *title = task_is_run_by(task, daemon_user) ? task_title(task) : NULL;
	const char *id;
	size_t length;

	if (!title || !starts_with(title, TITLE_START))
		return NULL;
	id = title + strlen(TITLE_START);
	length = strspn(id, "0123456789");
	return length && id[length] == '.' ? must_allocate(strndup(id, length)) : NULL;
}

/* Each step has its slurmstepd in step_N/slurm, and the job's processes in step_N/user. */
static bool search_step(const char *top, const char *path, void *context)
{
	struct search *search = context;
	struct task_ids daemons;

	if (search->id)
		return false;
	if (fnmatch("/step_*/slurm", path, FNM_PATHNAME))
		return !strchr(path + 1, '/');
	daemons = cgroup_task_ids(top, path, "cgroup.procs");
	vec_for_each(pid, &daemons)
		if (!search->id)
			search->id = id_in_title(task_get(*pid), search->daemon_user);
	vec_free(&daemons);
	return false;
}

const char *slurm_job_id(const char *top, const char *path)
{
	AUTO_FREE char *directory = xasprintf("%s%s", top, path);
	AUTO_FREE char *scope = xasprintf("%s/..", directory);
	struct stat job, parent;
	char *id;

	if (stat(directory, &job))
		return NULL;
	id = idmap_get(&job_ids, job.st_ino);
	if (!id && !stat(scope, &parent)) {
		struct search search = { .daemon_user = parent.st_uid };

		cgroup_walk(directory, search_step, &search);
		id = search.id ?: xstrdup("");
		idmap_put(&job_ids, job.st_ino, id);
		snapshot_on_end(forget);
	}
	return id && *id ? id : NULL;
}
