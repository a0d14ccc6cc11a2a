// SPDX-License-Identifier: GPL-2.0-only
/* Reading accounts, from the top of the mount down, so that each knows the limits above it. */
#include "kernel/cgroupfs.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "kernel/cgroup_path.h"
#include "kernel/cgroupfs_parse.h"
#include "kernel/file.h"

static const char *const series_files[CGROUP_FILE_COUNT] = {
	"rdma.resource.current",
	CGROUP_SERIES_MAX_FILE,
	"rdma.resource.peak",
	"rdma.resource.events",
};

/* The last two came with Linux 7.2. */
static const char *const stock_files[CGROUP_FILE_COUNT] = {
	"rdma.current",
	CGROUP_STOCK_MAX_FILE,
	"rdma.peak",
	"rdma.events",
};

struct walk {
	cgroup_handler handler;
	void (*tell_unreadable)(const char *path, void *context);
	void *context;
	const struct device *devices;
	const char *files[CGROUP_FILE_COUNT]; /* those that this kernel has, once we know */
	struct buffer text;
	char *unreadable; /* the first such cgroup */
	int unreadable_err;
};

/* A cgroup on the way down. It has no accounts if the controller is off for it. */
struct level {
	const struct level *parent;
	char *path;
	int fd;
	struct cgroup_accounts accounts;
};

char *cgroupfs_file(const char *path, const char *file)
{
	const struct cgroup_mount *mount;

	/* Whoever has a path has found the mount. */
	cgroup_mount_find(&mount);
	return xasprintf("%s%s/%s", mount->point, streq(path, "/") ? "" : path, file);
}

static void choose_files(struct walk *walk, int fd)
{
	bool series = !faccessat(fd, series_files[CGROUP_FILE_CURRENT], F_OK, 0);
	const char *const *files = series ? series_files : stock_files;

	for (int file = 0; file < CGROUP_FILE_COUNT; file++)
		walk->files[file] = faccessat(fd, files[file], F_OK, 0) ? NULL : files[file];
}

static int read_file(struct walk *walk, struct level *level, enum cgroup_file file)
{
	int err =
		walk->files[file] ? file_read(level->fd, walk->files[file], &walk->text) : -ENOENT;

	if (!err)
		cgroupfs_parse(&level->accounts, file, walk->text.data);
	return err;
}

/* A file gives ENODEV if its cgroup is removed while it is open. */
static bool is_gone(int err)
{
	return err == -ENOENT || err == -ENODEV;
}

static void inherit_limits(struct cgroup_account *account, const struct cgroup_account *parent)
{
	for_each_cgroup_key(key) {
		struct cgroup_figures *figures = &account->keys[key];

		figures->max = figures->own_max;
		figures->max_from = figures->max == CGROUP_UNLIMITED ? NULL : account->path;
		if (parent && parent->keys[key].max < figures->max) {
			figures->max = parent->keys[key].max;
			figures->max_from = parent->keys[key].max_from;
		}
	}
}

static const struct device *device_of(const struct walk *walk, const struct cgroup_account *account)
{
	for_each_device(device, walk->devices)
		if (cgroup_account_is_for(account, device))
			return device;
	return NULL;
}

const struct device *cgroup_account_device(const struct cgroup_account *account)
{
	const struct device_array *devices;

	if (account->device || device_list_everywhere(&devices))
		return account->device;
	vec_for_each(device, devices)
		if (cgroup_account_is_for(account, *device))
			return *device;
	return NULL;
}

static int read_accounts(struct walk *walk, struct level *level)
{
	const struct level *parent = level->parent;
	int err;

	if (!walk->files[CGROUP_FILE_MAX])
		choose_files(walk, level->fd);
	err = read_file(walk, level, CGROUP_FILE_CURRENT);
	err = err ?: read_file(walk, level, CGROUP_FILE_MAX);
	if (err)
		level->accounts.count = 0;

	vec_for_each(account, &level->accounts) {
		size_t position = account - level->accounts.items;

		account->path = level->path;
		account->device = device_of(walk, account);
		inherit_limits(account,
			       parent ? cgroup_accounts_find(&parent->accounts, account, position) :
					NULL);
	}
	return is_gone(err) ? 0 : err;
}

/* Enter the child @name of @parent or, with no parent, the mount. Leave it even if this fails. */
static int enter(struct walk *walk, struct level *level, const struct level *parent,
		 const char *name)
{
	*level = (struct level){ .parent = parent };
	level->path = parent ? xasprintf("%s/%s", parent->parent ? parent->path : "", name) :
			       xstrdup("/");
	level->fd = openat(parent ? parent->fd : AT_FDCWD, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
	/* Without this, a folder that we may not search would pass for one without the files. */
	if (level->fd < 0 || (!walk->files[CGROUP_FILE_MAX] && faccessat(level->fd, ".", X_OK, 0)))
		return -errno;
	return read_accounts(walk, level);
}

static void leave(struct level *level)
{
	if (level->fd >= 0)
		close(level->fd);
	free(level->path);
	vec_free(&level->accounts);
}

static bool is_active(const struct cgroup_account *account)
{
	for_each_cgroup_key(key)
		if (account->keys[key].used || account->keys[key].own_max != CGROUP_UNLIMITED)
			return true;
	return false;
}

static int hand_over(struct walk *walk, struct level *level, bool idle_too)
{
	bool has_history = false;

	vec_for_each(account, &level->accounts) {
		int err;

		if (!idle_too && !is_active(account))
			continue;
		if (!has_history) {
			read_file(walk, level, CGROUP_FILE_PEAK);
			read_file(walk, level, CGROUP_FILE_EVENTS);
			has_history = true;
		}
		err = walk->handler(account, walk->context);
		if (err)
			return err;
	}
	return 0;
}

static int is_child(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && !streq(entry->d_name, ".") && !streq(entry->d_name, "..");
}

/* Gives their number, or an error. */
static int find_children(const struct level *level, struct dirent ***children)
{
	struct stat status;
	int count;

	/* Below the top, a cgroup without the controller cannot pass it on. */
	if (level->parent && !level->accounts.count)
		return 0;
	/* Each child adds a link. Most cgroups have none, among dozens of files. */
	if (!fstat(level->fd, &status) && status.st_nlink == 2)
		return 0;
	count = scandirat(level->fd, ".", children, is_child, versionsort);
	return count < 0 ? -errno : count;
}

static int list_from(struct walk *walk, const struct level *parent, const char *name)
{
	CLEANUP(leave) struct level level;
	AUTO_FREE struct dirent **children = NULL;
	int count = enter(walk, &level, parent, name) ?: find_children(&level, &children);
	int err = hand_over(walk, &level, false);

	if (count < 0 && !is_gone(count) && walk->tell_unreadable)
		walk->tell_unreadable(level.path, walk->context);
	if (count < 0 && !is_gone(count) && !walk->unreadable) {
		walk->unreadable = xstrdup(level.path);
		walk->unreadable_err = count;
	}
	for (int i = 0; children && i < count; i++) {
		err = err ?: list_from(walk, &level, children[i]->d_name);
		free(children[i]);
	}
	return err;
}

static int start_walk(struct walk *walk, const struct cgroup_mount **mount)
{
	return cgroup_mount_find(mount) ?: device_list(&walk->devices);
}

static void end_walk(struct walk *walk)
{
	buffer_free(&walk->text);
	free(walk->unreadable);
}

int cgroupfs_list(cgroup_handler handler, void *context)
{
	return cgroupfs_list_all(handler, NULL, context);
}

int cgroupfs_list_all(cgroup_handler handler, void (*unreadable)(const char *path, void *context),
		      void *context)
{
	CLEANUP(end_walk) struct walk walk = { handler, unreadable, .context = context };
	const struct cgroup_mount *mount;
	int err = start_walk(&walk, &mount) ?: list_from(&walk, NULL, mount->point);

	if (!err && walk.unreadable)
		return fail_errno(walk.unreadable_err,
				  "The list leaves out what is in the cgroup %s", walk.unreadable);
	return err;
}

/* Go down the names in @rest. *@done says whether a deeper cgroup had the accounts. */
static int get_from(struct walk *walk, const struct level *parent, const char *name, char *rest,
		    bool *done)
{
	CLEANUP(leave) struct level level;
	int err = enter(walk, &level, parent, name);

	if (err == -ENOENT || err == -ENOTDIR) {
		error_set("There is no cgroup %s.", level.path);
		return hint(-ENOENT,
			    "Check the path, or create it with mkdir or 'rdma cgroup exec'.");
	}
	if (err)
		return fail_errno(err, "Cannot read the cgroup %s", level.path);
	if (rest && *rest) {
		const char *child = strsep(&rest, "/");

		err = get_from(walk, &level, child, rest, done);
	}
	if (err || *done || !level.accounts.count)
		return err;
	*done = true;
	return hand_over(walk, &level, true);
}

int cgroupfs_get(const char *path, cgroup_handler handler, void *context)
{
	CLEANUP(end_walk) struct walk walk = { .handler = handler, .context = context };
	AUTO_FREE char *names = xstrdup(path);
	const struct cgroup_mount *mount;
	bool done = false;

	return start_walk(&walk, &mount) ?: get_from(&walk, NULL, mount->point, names + 1, &done);
}
