// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/cgroup_census.h"

#include "base/vec.h"
#include "kernel/cgroup_path.h"
#include "kernel/cgroup_walk.h"

static void free_text(void *text)
{
	buffer_free(text);
	free(text);
}

static void forget(void *texts)
{
	idmap_clear(texts, free_text);
}

/* The text for each thread. */
static const struct cache_type census = { sizeof(struct idmap), .release = forget };

static bool note_threads(struct host *host, const char *top, const char *path, void *context)
{
	const struct mount_entry *mount = context;
	struct task_ids ids =
		cgroup_task_ids(host, top, path, mount->is_v1 ? "tasks" : "cgroup.threads");
	struct idmap *texts = host_cache(host, &census);
	const char *root = streq(mount->root, "/") ? "" : mount->root;

	vec_for_each(id, &ids) {
		struct buffer *text = idmap_get(texts, *id);

		if (!text) {
			text = xcalloc(1, sizeof(*text));
			idmap_put(texts, *id, text);
		}
		buffer_printf(text, "0:%s:%s%s\n", mount->is_v1 ? mount->options : "", root,
			      *root && streq(path, "/") ? "" : path);
	}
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
	struct idmap *texts = host_cache(host, &census);
	struct buffer *text;

	/* No thread has the id 0, which marks the census as taken. */
	if (!texts->count) {
		idmap_put(texts, 0, xcalloc(1, sizeof(*text)));
		take_census(host);
	}
	text = id ? idmap_get(texts, id) : NULL;
	return text ? buffer_string(text) : NULL;
}
