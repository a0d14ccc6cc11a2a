// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/cgroupfs_change.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "kernel/cgroup_path.h"
#include "kernel/cgroupfs_tree.h"
#include "kernel/task.h"
#include "uapi/rdma/rdma_ext.h"

/* To CGROUP_PROCS, 0 means the writer. */
#define THIS_PROCESS "0"

/* Write .text to .file of the cgroup or, with no file, remove the cgroup. */
struct cgroup_undo {
	char *path;
	const char *file;
	char *text;
};

int cgroup_key_check(enum cgroup_key key, const struct device *device)
{
	if (key == CGROUP_HCA_HANDLE || key == CGROUP_HCA_OBJECT ||
	    device->ext_caps & RDMA_EXT_CAP_CGROUP_RESOURCES)
		return 0;
	error_set("This kernel cannot limit %s; that takes the kernel tier, a kernel built with the whole patch series.",
		  cgroup_key_names[key]);
	return hint(-EOPNOTSUPP,
		    "Any kernel can limit hca_handle (contexts) and hca_object (all objects together).");
}

void cgroup_change_add(struct cgroup_change *change, const char *device_name, enum cgroup_key key,
		       uint64_t max)
{
	struct cgroup_limit limit = { .key = key, .max = max };

	snprintf(limit.device_name, sizeof(limit.device_name), "%s", device_name);
	vec_push(&change->limits, limit);
}

/* Lifting a limit needs no controller: where it is off, there is none to lift. */
static bool needs_controller(const struct cgroup_change *change)
{
	vec_for_each(limit, &change->limits)
		if (limit->max != CGROUP_UNLIMITED)
			return true;
	return false;
}

static const char *max_file(const char *path)
{
	return cgroup_has_file(path, CGROUP_SERIES_MAX_FILE) ? CGROUP_SERIES_MAX_FILE :
							       CGROUP_STOCK_MAX_FILE;
}

static int ignore_account(UNUSED const struct cgroup_account *account, UNUSED void *context)
{
	return 0;
}

static int check_entry(const char *path)
{
	CLEANUP(cgroup_lineage_free) struct cgroup_lineage lineage = cgroup_lineage_of(path);

	for (size_t i = 1; i < lineage.count; i++)
		if (!cgroup_has_file(lineage.items[i], ""))
			return cgroup_check_writable(lineage.items[i - 1], "");
	return cgroup_check_writable(path, CGROUP_PROCS);
}

/* Whatever can be found wrong without writing anything. */
static int check_change(const struct cgroup_change *change)
{
	const char *path = change->path;
	int err = change->enter ? check_entry(path) : cgroupfs_get(path, ignore_account, NULL);

	if (err || !change->limits.count)
		return err;
	vec_for_each(limit, &change->limits)
		if (limit->max != CGROUP_UNLIMITED && strpbrk(limit->device_name, " \t\n\v\f\r"))
			return fail("A cgroup cannot limit '%s', whose name has white space; rename it with 'rdma dev set'.",
				    limit->device_name);
	if (needs_controller(change))
		err = cgroup_check_controller(path, change->enter);
	return err ?: cgroup_check_writable(path, max_file(path));
}

static void plan_undo(struct cgroup_change *change, const char *path, const char *file,
		      const char *text)
{
	struct cgroup_undo undo = { xstrdup(path), file, xstrdup(text) };

	vec_push(&change->undo, xmemdup(&undo, sizeof(undo)));
}

static int create(struct cgroup_change *change, const struct cgroup_lineage *lineage)
{
	for (size_t i = 1; i < lineage->count; i++) {
		AUTO_FREE char *folder = cgroupfs_file(lineage->items[i], "");

		if (!mkdir(folder, 0755))
			plan_undo(change, lineage->items[i], NULL, "");
		else if (errno != EEXIST)
			return fail_errno(-errno, "Cannot create the cgroup %s", lineage->items[i]);
	}
	return 0;
}

static int enter(struct cgroup_change *change)
{
	const char *origin = task_cgroup(task_get(getpid()));
	int err = cgroup_write(change->path, CGROUP_PROCS, THIS_PROCESS);

	if (!err && origin)
		plan_undo(change, origin, CGROUP_PROCS, THIS_PROCESS);
	if (!err)
		return 0;
	error_set_errno(err, "Cannot enter the cgroup %s", change->path);
	if (err == -EBUSY)
		return hint(err,
			    "A cgroup whose children have controllers holds no processes; name a cgroup below it.");
	if (err == -EACCES)
		return hint(err,
			    "Without root, a process moves only within the subtree that was delegated to its user.");
	return err;
}

static int enable_controller(struct cgroup_change *change, const struct cgroup_lineage *lineage)
{
	for (size_t i = 0; i + 1 < lineage->count; i++) {
		const char *path = lineage->items[i];
		int err;

		if (cgroup_passes_controller(path))
			continue;
		err = cgroup_write(path, CGROUP_SUBTREE_CONTROL, "+rdma");
		/* If the tree has changed since the check, another one knows best what is wrong. */
		if (err)
			return cgroup_check_controller(change->path, false) ?:
				       cgroup_fail_write(err, path, CGROUP_SUBTREE_CONTROL);
		plan_undo(change, path, CGROUP_SUBTREE_CONTROL, "-rdma");
	}
	return 0;
}

static void add_limit(struct buffer *line, enum cgroup_key key, uint64_t max)
{
	if (max == CGROUP_UNLIMITED)
		buffer_printf(line, " %s=max", cgroup_key_names[key]);
	else
		buffer_printf(line, " %s=%" PRIu64, cgroup_key_names[key], max);
}

struct writing {
	struct cgroup_change *change;
	size_t limits_done;
};

/* The kernel takes one device in a write, and applies all of its keys or none. */
static int write_account(const struct cgroup_account *account, void *context)
{
	CLEANUP(buffer_free) struct buffer line = {}, old_line = {};
	struct writing *writing = context;
	struct cgroup_change *change = writing->change;
	const char *file = max_file(change->path);
	bool differs = false;
	int err;

	if (!streq(account->path, change->path))
		return 0;
	buffer_add_string(&line, account->device_name);
	buffer_add_string(&old_line, account->device_name);
	vec_for_each(limit, &change->limits) {
		uint64_t old_max = account->keys[limit->key].own_max;

		if (!streq(limit->device_name, account->device_name))
			continue;
		writing->limits_done++;
		add_limit(&line, limit->key, limit->max);
		add_limit(&old_line, limit->key, old_max);
		differs |= limit->max != old_max;
	}
	if (!differs)
		return 0;
	err = cgroup_write(change->path, file, buffer_string(&line));
	if (err)
		return cgroup_fail_write(err, change->path, file);
	plan_undo(change, change->path, file, buffer_string(&old_line));
	return 0;
}

static int write_limits(struct cgroup_change *change)
{
	struct writing writing = { .change = change };
	int err = cgroupfs_get(change->path, write_account, &writing);

	if (!err && needs_controller(change) && writing.limits_done < change->limits.count)
		return fail("A device or the rdma controller went away from %s meanwhile; try again.",
			    change->path);
	return err;
}

int cgroup_change_apply(struct cgroup_change *change)
{
	CLEANUP(cgroup_lineage_free)
	struct cgroup_lineage lineage = cgroup_lineage_of(change->path);
	int err = check_change(change);

	/* Enter first: this process may be the one that keeps an ancestor from passing it on. */
	if (!err && change->enter)
		err = create(change, &lineage) ?: enter(change);
	/* A job that has no limits is still counted, where that is possible. */
	if (!err && (needs_controller(change) ||
		     (change->enter && !cgroup_check_controller(change->path, false))))
		err = enable_controller(change, &lineage);
	if (!err && change->limits.count)
		err = write_limits(change);
	if (err)
		cgroup_change_undo(change);
	return err;
}

static int refuse_if_below(const struct cgroup_account *account, void *path)
{
	return path_is_under(account->path, path) && !streq(account->path, path) ? -EBUSY : 0;
}

static int take_back(const struct cgroup_undo *undo)
{
	AUTO_FREE char *folder = cgroupfs_file(undo->path, "");

	if (!undo->file)
		return rmdir(folder) ? -errno : 0;
	/* Turning the controller off would erase the limits that others have set meanwhile. */
	if (streq(undo->file, CGROUP_SUBTREE_CONTROL) &&
	    cgroupfs_list(refuse_if_below, undo->path) == -EBUSY)
		return 0;
	return cgroup_write(undo->path, undo->file, undo->text);
}

static void forget_last_step(struct cgroup_change *change)
{
	struct cgroup_undo *undo = change->undo.items[--change->undo.count];

	free(undo->path);
	free(undo->text);
	free(undo);
}

void cgroup_change_undo(struct cgroup_change *change)
{
	for (; change->undo.count; forget_last_step(change)) {
		const struct cgroup_undo *undo = change->undo.items[change->undo.count - 1];
		char *message = error_save();
		int err = take_back(undo);

		error_restore(message);
		if (err && undo->file)
			error_add("Could not write '%s' back to %s of %s: %s", undo->text,
				  undo->file, undo->path, strerror(-err));
		else if (err)
			error_add("Could not remove the new cgroup %s: %s", undo->path,
				  strerror(-err));
	}
}

void cgroup_change_free(struct cgroup_change *change)
{
	while (change->undo.count)
		forget_last_step(change);
	vec_free(&change->undo);
	vec_free(&change->limits);
}
