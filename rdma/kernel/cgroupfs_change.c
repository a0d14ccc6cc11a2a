// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/cgroupfs_change.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "kernel/cgroup_path.h"
#include "kernel/cgroupfs_tree.h"
#include "kernel/remedy.h"
#include "kernel/task.h"
#include "kernel/tier.h"

/* To CGROUP_PROCS, 0 means the writer. */
#define THIS_PROCESS "0"

int cgroup_key_check(enum cgroup_key key, const struct device *device)
{
	if (key == CGROUP_HCA_HANDLE || key == CGROUP_HCA_OBJECT || tier_of(device) == TIER_KERNEL)
		return 0;
	error_set("This kernel cannot limit %s.", cgroup_key_names[key]);
	error_add(
		"Any kernel can limit hca_handle (contexts) and hca_object (all objects together).");
	return remedy_hint(-EOPNOTSUPP, FEATURE_CGROUP_KINDS, device);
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
	if (needs_controller(change))
		err = cgroup_check_controller(path, change->enter);
	return err ?: cgroup_check_writable(path, max_file(path));
}

static int create(struct cgroup_change *change, const struct cgroup_lineage *lineage)
{
	for (size_t i = 1; i < lineage->count; i++) {
		AUTO_FREE char *folder = cgroupfs_file(lineage->items[i], "");

		if (!mkdir(folder, 0755))
			vec_push(&change->created, xstrdup(lineage->items[i]));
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
		change->origin = xstrdup(origin);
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

static int enable_controller(const struct cgroup_change *change,
			     const struct cgroup_lineage *lineage)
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
	}
	return 0;
}

static void add_limit(struct buffer *limits, enum cgroup_key key, uint64_t max)
{
	if (max == CGROUP_UNLIMITED)
		buffer_printf(limits, " %s=max", cgroup_key_names[key]);
	else
		buffer_printf(limits, " %s=%" PRIu64, cgroup_key_names[key], max);
}

/* The kernel takes one device in a write, and applies all of its keys or none. */
static int write_line(const struct cgroup_account *account, struct buffer *limits)
{
	CLEANUP(buffer_free) struct buffer line = {};
	const char *file = max_file(account->path);
	int err;

	if (strpbrk(account->device_name, " \t\n\v\f\r"))
		return fail("A cgroup cannot limit '%s', whose name has white space; rename it with 'rdma dev set'.",
			    account->device_name);
	buffer_add_string(&line, account->device_name);
	if (account->device_index != UINT32_MAX)
		buffer_printf(&line, " index=%u", account->device_index);
	buffer_add_string(&line, buffer_string(limits));
	err = cgroup_write(account->path, file, buffer_string(&line));
	return err ? cgroup_fail_write(err, account->path, file) : 0;
}

struct writing {
	struct cgroup_change *change;
	bool found_device;
};

static int write_account(const struct cgroup_account *account, void *context)
{
	CLEANUP(buffer_free) struct buffer limits = {};
	struct writing *writing = context;
	struct cgroup_change *change = writing->change;
	int err;

	if (!cgroup_change_covers(change, account))
		return 0;
	writing->found_device = true;
	vec_for_each(limit, &change->limits)
		if (limit->max != account->keys[limit->key].own_max)
			add_limit(&limits, limit->key, limit->max);
	if (!limits.length)
		return 0;
	err = write_line(account, &limits);
	if (!err)
		vec_push(&change->written, *account);
	return err;
}

static int write_limits(struct cgroup_change *change)
{
	struct writing writing = { .change = change };
	int err = cgroupfs_get(change->path, write_account, &writing);

	if (err || writing.found_device || !needs_controller(change))
		return err;
	return fail("A device or the rdma controller went away from %s meanwhile; try again.",
		    change->path);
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

static int restore_account(const struct cgroup_account *account, void *context)
{
	CLEANUP(buffer_free) struct buffer limits = {};
	const struct cgroup_change *change = context;

	vec_for_each(old, &change->written) {
		if (!streq(account->path, change->path) || !cgroup_accounts_match(old, account))
			continue;
		vec_for_each(limit, &change->limits)
			if (account->keys[limit->key].own_max == limit->max)
				add_limit(&limits, limit->key, old->keys[limit->key].own_max);
	}
	return limits.length ? write_line(account, &limits) : 0;
}

static int refuse_if_limited(const struct cgroup_account *account, void *path)
{
	for_each_cgroup_key(key)
		if (streq(account->path, path) && account->keys[key].own_max != CGROUP_UNLIMITED)
			return -EBUSY;
	return 0;
}

/* One that has a limit, a process or a child by now is somebody else's too. */
static int remove_if_unused(char *path)
{
	AUTO_FREE char *directory = cgroupfs_file(path, "");

	if (cgroupfs_get(path, refuse_if_limited, path) || !rmdir(directory))
		return 0;
	return errno == EBUSY ? 0 : -errno;
}

static void note_leftover(struct buffer *notes, int err, const char *what, const char *path)
{
	if (err)
		buffer_printf(notes, "%sCould not %s %s: %s.", notes->length ? " " : "", what, path,
			      strerror(-err));
}

void cgroup_change_undo(struct cgroup_change *change)
{
	CLEANUP(buffer_free) struct buffer notes = {};
	char *message = error_save();

	if (change->written.count)
		note_leftover(&notes, cgroupfs_get(change->path, restore_account, change),
			      "put back the limits of", change->path);
	if (change->origin)
		note_leftover(&notes, cgroup_write(change->origin, CGROUP_PROCS, THIS_PROCESS),
			      "go back to the cgroup", change->origin);
	for (size_t i = change->created.count; i--;)
		note_leftover(&notes, remove_if_unused(change->created.items[i]),
			      "remove the new cgroup", change->created.items[i]);
	error_restore(message);
	if (notes.length)
		error_add("%s", buffer_string(&notes));
}

void cgroup_change_free(struct cgroup_change *change)
{
	vec_for_each(path, &change->created)
		free(*path);
	vec_free(&change->created);
	free(change->origin);
	vec_free(&change->written);
	vec_free(&change->limits);
}
