// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/cgroup_census.h"

#include "base/idmap.h"
#include "kernel/cgroup_path.h"
#include "kernel/cgroup_walk.h"
#include "kernel/file.h"
#include "kernel/snapshot.h"

static struct idmap texts; /* by thread */

static void free_text(void *text)
{
	buffer_free(text);
	free(text);
}

static void forget(void)
{
	idmap_clear(&texts, free_text);
}

static bool note_threads(const char *top, const char *path, void *context)
{
	const struct mount_entry *mount = context;
	struct task_ids ids = cgroup_task_ids(top, path, mount->is_v1 ? "tasks" : "cgroup.threads");
	const char *root = streq(mount->root, "/") ? "" : mount->root;

	vec_for_each(id, &ids) {
		struct buffer *text = idmap_get(&texts, *id);

		if (!text) {
			text = xcalloc(1, sizeof(*text));
			idmap_put(&texts, *id, text);
		}
		buffer_printf(text, "0:%s:%s%s\n", mount->is_v1 ? mount->options : "", root,
			      *root && streq(path, "/") ? "" : path);
	}
	vec_free(&ids);
	return true;
}

/* Every hierarchy, since on cgroup v1 that of RDMA seldom names the job. */
static void take_census(void)
{
	CLEANUP(buffer_free) struct buffer mountinfo = {};
	struct mount_entry entry;

	if (file_read(AT_FDCWD, "/proc/self/mountinfo", &mountinfo))
		return;
	for (char *rest = mountinfo.data; rest;)
		if (mount_entry_parse(strsep(&rest, "\n"), &entry) && !mount_entry_is_spare(&entry))
			cgroup_walk(entry.point, note_threads, &entry);
}

const char *cgroup_census_find(uint32_t id)
{
	struct buffer *text;

	/* No thread has the id 0, which marks the census as taken. */
	if (!texts.count) {
		idmap_put(&texts, 0, xcalloc(1, sizeof(*text)));
		snapshot_on_end(forget);
		take_census();
	}
	text = id ? idmap_get(&texts, id) : NULL;
	return text ? buffer_string(text) : NULL;
}
