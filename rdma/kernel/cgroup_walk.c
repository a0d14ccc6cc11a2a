// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/cgroup_walk.h"

#include <dirent.h>

#include "base/number.h"
#include "kernel/file.h"

static int is_child(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && !streq(entry->d_name, ".") && !streq(entry->d_name, "..");
}

static void walk_from(const char *top, const char *path, cgroup_visitor *visit, void *context)
{
	AUTO_FREE char *directory = xasprintf("%s%s", top, path);
	AUTO_FREE struct dirent **children = NULL;
	int count;

	if (!visit(top, *path ? path : "/", context))
		return;
	count = scandir(directory, &children, is_child, NULL);
	for (int i = 0; i < count; i++) {
		AUTO_FREE char *child = xasprintf("%s/%s", path, children[i]->d_name);

		free(children[i]);
		walk_from(top, child, visit, context);
	}
}

void cgroup_walk(const char *top, cgroup_visitor *visit, void *context)
{
	walk_from(top, "", visit, context);
}

struct task_ids cgroup_task_ids(const char *top, const char *path, const char *file)
{
	AUTO_FREE char *name = xasprintf("%s%s/%s", top, path, file);
	CLEANUP(buffer_free) struct buffer text = {};
	struct task_ids ids = {};
	uint64_t id;

	if (file_read(AT_FDCWD, name, &text))
		return ids;
	/* A task of another pid namespace is listed as 0. */
	for (char *rest = text.data; rest;)
		if (number_parse(strsep(&rest, "\n"), &id) && id)
			vec_push(&ids, id);
	return ids;
}
