// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/cgroup_walk.h"

#include "base/number.h"
#include "kernel/file.h"

static void walk_from(struct host *host, const char *top, const char *path, cgroup_visitor *visit,
		      void *context)
{
	CLEANUP(string_list_free) struct string_list children = {};

	if (visit(host, top, *path ? path : "/", context))
		directory_list(host_root(host), &children, true, "%s%s", top, path);
	vec_for_each(name, &children) {
		AUTO_FREE char *child = xasprintf("%s/%s", path, *name);

		walk_from(host, top, child, visit, context);
	}
}

void cgroup_walk(struct host *host, const char *top, cgroup_visitor *visit, void *context)
{
	walk_from(host, top, "", visit, context);
}

struct task_ids cgroup_task_ids(struct host *host, const char *top, const char *path,
				const char *file)
{
	CLEANUP(buffer_free) struct buffer text = {};
	struct task_ids ids = {};
	uint64_t id;

	if (file_read(host_root(host), &text, "%s%s/%s", top, path, file))
		return ids;
	/* A task of another pid namespace is listed as 0. */
	for (char *rest = text.data; rest;)
		if (number_parse(strsep(&rest, "\n"), &id) && id)
			vec_push(&ids, id);
	return ids;
}
