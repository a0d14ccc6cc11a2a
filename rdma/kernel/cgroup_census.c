// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/cgroup_walk.h"

#include "base/vec.h"
#include "kernel/cgroup_path.h"

static void forget(void *text)
{
	buffer_free(text);
}

/* The text for each thread. */
static const struct cache_type census = { sizeof(struct buffer), .release = forget };

static bool note_threads(struct host *host, const char *top, const char *path, void *context)
{
	const struct mount_entry *mount = context;
	struct task_ids ids =
		cgroup_task_ids(host, top, path, mount->is_v1 ? "tasks" : "cgroup.threads");
	const char *root = streq(mount->root, "/") ? "" : mount->root;

	vec_for_each(id, &ids)
		buffer_printf(host_cache_for(host, &census, *id), "0:%s:%s%s\n",
			      mount->is_v1 ? mount->options : "", root,
			      *root && streq(path, "/") ? "" : path);
	vec_free(&ids);
	return true;
}

/* Every hierarchy, since on cgroup v1 that of RDMA seldom names the job. */
static void take_census(struct host *host)
{
	CLEANUP(buffer_free) struct buffer mountinfo = {};
	struct mount_entry entry;

	if (cgroup_read_mounts(host, &mountinfo))
		return;
	for (char *rest = mountinfo.data; rest;)
		if (mount_entry_parse(strsep(&rest, "\n"), &entry) &&
		    !mount_entry_is_spare(host, &entry))
			cgroup_walk(host, entry.point, note_threads, &entry);
}

const char *cgroup_census_find(struct host *host, uint32_t id)
{
	static const struct cache_type taken = { .size = sizeof(bool) };
	bool *is_taken = host_cache(host, &taken);

	if (!*is_taken)
		take_census(host);
	*is_taken = true;
	return ((struct buffer *)host_cache_for(host, &census, id))->data;
}
