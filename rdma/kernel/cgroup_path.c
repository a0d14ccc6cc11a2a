// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/cgroup_path.h"

#include <limits.h>
#include <mntent.h>
#include <stdio.h>

#include "base/error.h"
#include "kernel/file.h"

/* What is left of @path below @ancestor. */
static const char *below(const char *path, const char *ancestor)
{
	if (streq(ancestor, "/"))
		return path;
	return streq(path, ancestor) ? "/" : path + strlen(ancestor);
}

static bool lists_rdma(const char *options)
{
	return hasmntopt(&(struct mntent){ .mnt_opts = (char *)options }, "rdma") != NULL;
}

/* mountinfo writes a space as \040. */
static char *unescape(const char *text)
{
	char *copy = xstrdup(text), *to = copy;

	while (*text) {
		if (*text == '\\' && strspn(text + 1, "01234567") >= 3) {
			*to++ = (char)((text[1] - '0') << 6 | (text[2] - '0') << 3 |
				       (text[3] - '0'));
			text += 4;
		} else {
			*to++ = *text++;
		}
	}
	*to = '\0';
	return copy;
}

/* ID PARENT DEVICE ROOT POINT OPTIONS [TAG ...] - TYPE SOURCE OPTIONS */
static void consider_mount(char *line, struct cgroup_mount *best)
{
	char *tail = strstr(line, " - "), *root, *point, *type;
	bool is_v1;

	if (!tail)
		return;
	tail += strlen(" - ");
	type = strsep(&tail, " ");
	strsep(&tail, " ");
	is_v1 = streq(type, "cgroup") && tail && lists_rdma(tail);
	if (!is_v1 && !streq(type, "cgroup2"))
		return;
	for (int i = 0; i < 3; i++)
		strsep(&line, " ");
	root = unescape(strsep(&line, " ") ?: "");
	point = unescape(strsep(&line, " ") ?: "");

	/* Of two mounts of one hierarchy keep the first, unless the second covers it. */
	if (!best->point || is_v1 > best->is_v1 ||
	    (is_v1 == best->is_v1 && path_is_under(best->point, point))) {
		free(best->point);
		free(best->root);
		*best = (struct cgroup_mount){ point, root, is_v1 };
	} else {
		free(point);
		free(root);
	}
}

void cgroup_mount_parse(char *mountinfo, struct cgroup_mount *mount)
{
	while (mountinfo)
		consider_mount(strsep(&mountinfo, "\n"), mount);
}

int cgroup_mount_find(const struct cgroup_mount **mount)
{
	static struct cgroup_mount found;

	*mount = &found;
	if (!found.point) {
		CLEANUP(buffer_free) struct buffer text = {};
		int err = file_read(AT_FDCWD, "/proc/self/mountinfo", &text);

		if (err)
			return fail_errno(err,
					  "Cannot look for the cgroup mount in /proc/self/mountinfo");
		cgroup_mount_parse(text.data, &found);
	}
	if (found.point)
		return 0;
	error_set("No cgroup file system is mounted. Try 'mount -t cgroup2 none /sys/fs/cgroup'.");
	return -ENOENT;
}

int cgroup_path_parse(const char *text, char **path)
{
	CLEANUP(buffer_free) struct buffer clean = {};
	AUTO_FREE char *names = xstrdup(text);
	const struct cgroup_mount *mount;
	char *rest = NULL;
	int err;

	if (strlen(text) >= PATH_MAX)
		return fail("The cgroup path '%.40s...' is longer than %d bytes, which no path may be.",
			    text, PATH_MAX - 1);
	if (text[0] != '/')
		return fail("The cgroup path '%s' must start with /, as in /system.slice/a.service.",
			    text);
	for (char *name = strtok_r(names, "/", &rest); name; name = strtok_r(NULL, "/", &rest)) {
		if (streq(name, ".."))
			return fail("The cgroup path '%s' may not contain '..'; write it out from /.",
				    text);
		if (!streq(name, "."))
			buffer_printf(&clean, "/%s", name);
	}
	if (!clean.length)
		buffer_add_char(&clean, '/');
	err = cgroup_mount_find(&mount);
	if (err)
		return err;
	text = buffer_string(&clean);
	*path = xstrdup(path_is_under(text, mount->point) ? below(text, mount->point) : text);
	return 0;
}

char *cgroup_path_from_proc(const char *text)
{
	AUTO_FREE char *lines = xstrdup(text);
	const struct cgroup_mount *mount;

	if (cgroup_mount_find(&mount))
		return NULL;
	/* ID:CONTROLLERS:PATH */
	for (char *rest = lines; rest;) {
		char *path = strsep(&rest, "\n");
		const char *controllers;

		strsep(&path, ":");
		controllers = strsep(&path, ":");
		if (!path || !(mount->is_v1 ? lists_rdma(controllers) : !*controllers))
			continue;
		if (*path != '/' || !path_is_under(path, mount->root) ||
		    path_is_under(below(path, mount->root), "/.."))
			return NULL;
		return xstrdup(below(path, mount->root));
	}
	return NULL;
}
