// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/cgroupfs_tree.h"

#include <unistd.h>

#include "base/error.h"
#include "base/privilege.h"
#include "kernel/cgroup_path.h"
#include "kernel/cgroupfs.h"
#include "kernel/file.h"

struct cgroup_lineage cgroup_lineage_of(const char *path)
{
	struct cgroup_lineage lineage = {};

	vec_push(&lineage, xstrdup("/"));
	for (const char *end = path; end[0] && end[1];) {
		end = strchrnul(end + 1, '/');
		vec_push(&lineage, must_allocate(strndup(path, end - path)));
	}
	return lineage;
}

void cgroup_lineage_free(struct cgroup_lineage *lineage)
{
	vec_for_each(path, lineage)
		free(*path);
	vec_free(lineage);
}

static int try_access(const char *path, const char *file, int mode)
{
	AUTO_FREE char *name = cgroupfs_file(path, file);

	return faccessat(AT_FDCWD, name, mode, AT_EACCESS) ? -errno : 0;
}

bool cgroup_has_file(const char *path, const char *file)
{
	return !try_access(path, file, F_OK);
}

int cgroup_fail_write(int err, const char *path, const char *file)
{
	AUTO_FREE char *name = cgroupfs_file(path, file);

	error_set_errno(err, "Cannot write to %s", name);
	if (err == -EACCES)
		return hint(err, "Name a cgroup below one that was delegated to you, or %s.",
			    privilege_remedy());
	if (err == -EPERM && streq(path, "/"))
		return hint(err,
			    "The limits of a cgroup namespace are set from outside it; name a cgroup below /.");
	if (err == -EROFS)
		return hint(err,
			    "The cgroup mount is read-only, as in most containers; run it on the host.");
	return err;
}

int cgroup_check_writable(const char *path, const char *file)
{
	int err = try_access(path, file, W_OK);

	return err && err != -ENOENT ? cgroup_fail_write(err, path, file) : 0;
}

int cgroup_write(const char *path, const char *file, const char *text)
{
	AUTO_FREE char *name = cgroupfs_file(path, file);
	int fd = open(name, O_WRONLY | O_CLOEXEC), err;

	if (fd < 0)
		return -errno;
	err = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return err;
}

/* Empty if it cannot be read. */
static char *read_text(const char *path, const char *file)
{
	AUTO_FREE char *name = cgroupfs_file(path, file);
	struct buffer text = {};

	file_read(AT_FDCWD, name, &text);
	return buffer_string(&text);
}

bool cgroup_is_empty(const char *path)
{
	AUTO_FREE char *events = read_text(path, "cgroup.events");

	return file_line_after(events, "populated 0");
}

static bool lists_controller(const char *path, const char *file)
{
	AUTO_FREE char *text = read_text(path, file);

	for (char *rest = text; rest;)
		if (streq(strsep(&rest, " "), "rdma"))
			return true;
	return false;
}

static bool is_v1(void)
{
	const struct cgroup_mount *mount;

	return !cgroup_mount_find(&mount) && mount->is_v1;
}

bool cgroup_passes_controller(const char *path)
{
	return is_v1() || lists_controller(path, CGROUP_SUBTREE_CONTROL);
}

static size_t count_processes(const char *path, bool but_this_one)
{
	AUTO_FREE char *text = read_text(path, CGROUP_PROCS), *self = xasprintf("%d", getpid());
	size_t count = 0;

	for (char *rest = *text ? text : NULL; rest;)
		count += !(streq(strsep(&rest, "\n"), self) && but_this_one);
	return count;
}

static int check_can_pass_on(const char *path, bool leaving)
{
	AUTO_FREE char *type = read_text(path, "cgroup.type");
	size_t processes;

	/* The true root, which may hold processes, has no type; nor has a cgroup yet to be made. */
	if (!*type)
		return cgroup_check_writable(path, CGROUP_SUBTREE_CONTROL);
	if (!streq(type, "domain")) {
		error_set("Cannot turn on the rdma controller below %s, whose type is '%s'.", path,
			  type);
		return hint(-EOPNOTSUPP,
			    "The controller does not work in a threaded subtree; set the limit at its top.");
	}
	processes = count_processes(path, leaving);
	if (processes) {
		error_set("Cannot turn on the rdma controller below %s, which has %zu process%s of its own.",
			  path, processes, processes == 1 ? "" : "es");
		return hint(-EBUSY,
			    "Move %s into a child of %s first, or set the limit on %s itself.",
			    processes == 1 ? "it" : "them", path, path);
	}
	return cgroup_check_writable(path, CGROUP_SUBTREE_CONTROL);
}

int cgroup_check_offered(void)
{
	if (is_v1() || lists_controller("/", "cgroup.controllers"))
		return 0;
	error_set("The cgroup mount does not offer the rdma controller.");
	if (cgroup_has_file("/", "cgroup.type"))
		return hint(-EOPNOTSUPP,
			    "From outside this container, write +rdma to cgroup.subtree_control in each cgroup above it.");
	return hint(-EOPNOTSUPP,
		    "The kernel needs CONFIG_CGROUP_RDMA and no cgroup_disable=rdma; a v1 hierarchy that holds the controller must be mounted.");
}

int cgroup_check_controller(const char *path, bool leaving)
{
	CLEANUP(cgroup_lineage_free) struct cgroup_lineage lineage = cgroup_lineage_of(path);
	int err = cgroup_check_offered();

	if (!err && lineage.count == 1 && !cgroup_has_file("/", CGROUP_STOCK_MAX_FILE))
		return fail("The root cgroup takes no limits; name a cgroup below it.");
	for (size_t i = 0; i + 1 < lineage.count && !err; i++)
		if (!cgroup_passes_controller(lineage.items[i]))
			err = check_can_pass_on(lineage.items[i], leaving);
	return err;
}
