// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/task.h"

#include <errno.h>
#include <linux/capability.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/idmap.h"
#include "base/number.h"
#include "kernel/cgroup_census.h"
#include "kernel/cgroup_path.h"
#include "kernel/job.h"
#include "kernel/snapshot.h"

struct task {
	uint32_t id, uid;
	uint64_t pinned_kib;
	bool may_lock_all;
	bool comm_read, status_read, cgroups_read, job_sought;
	char *comm, *cgroups, *cgroup, *job;
	struct task *process;
};

static struct idmap tasks, user_names;
static struct buffer scratch;

static void free_task(void *value)
{
	struct task *task = value;

	free(task->comm);
	free(task->cgroups);
	free(task->cgroup);
	free(task->job);
	free(task);
}

static void forget(void)
{
	idmap_clear(&tasks, free_task);
	idmap_clear(&user_names, free);
}

struct task *task_get(uint32_t id)
{
	struct task *task = idmap_get(&tasks, id);

	if (likely(task))
		return task;
	task = xcalloc(1, sizeof(*task));
	task->id = id;
	idmap_put(&tasks, id, task);
	snapshot_on_end(forget);
	return task;
}

uint32_t task_id(const struct task *task)
{
	return task->id;
}

/* The first number on the line of a status file that starts with @key. */
static bool status_number_in(const char *status, const char *key, unsigned int base,
			     uint64_t *number)
{
	const char *text = file_line_after(status, key);

	if (!text)
		return false;
	text += strspn(text, " \t");
	return number_scan(&text, base, number);
}

static bool status_number(const char *status, const char *key, uint64_t *number)
{
	return status_number_in(status, key, 10, number);
}

/* How many pid namespaces lie between that of /proc and ours; negative if /proc cannot see us. */
static int procfs_distance(void)
{
	static bool known;
	static int distance;
	const char *ids;

	if (known)
		return distance;
	known = true;
	distance = -1;
	if (file_read(AT_FDCWD, "/proc/self/status", &scratch))
		return distance;
	/* One id for each namespace; a kernel without namespaces has no such line. */
	for (ids = file_line_after(scratch.data, "NSpid:") ?: "\t"; *ids && *ids != '\n'; ids++)
		distance += *ids == '\t';
	return distance;
}

/* In an outer namespace's /proc our id is a stranger's, but a pidfd tells the right one. */
static bool id_in_procfs(uint32_t id, uint64_t *number)
{
	char path[sizeof("/proc/self/fdinfo/2147483647")];
	bool found;
	int pidfd;

	*number = id;
	if (procfs_distance() <= 0)
		return procfs_distance() == 0;
	pidfd = (int)syscall(SYS_pidfd_open, id, 0);
	if (pidfd < 0)
		return false;
	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", pidfd);
	found = !file_read(AT_FDCWD, path, &scratch) && status_number(scratch.data, "Pid:", number);
	close(pidfd);
	return found;
}

static int task_read(struct task *task, const char *name, struct buffer *text)
{
	char path[64];
	uint64_t id;

	if (!id_in_procfs(task->id, &id))
		return -ESRCH;
	snprintf(path, sizeof(path), "/proc/%u/%s", (unsigned int)id, name);
	return file_read(AT_FDCWD, path, text);
}

static char *read_copy(struct task *task, const char *name)
{
	return task_read(task, name, &scratch) ? NULL : xstrdup(scratch.data);
}

const char *task_comm(struct task *task)
{
	if (unlikely(!task->comm_read))
		task->comm = read_copy(task, "comm");
	task->comm_read = true;
	return task->comm;
}

/* This saves reading another file, unless the status had to escape the name. */
static void take_comm(struct task *task, const char *status)
{
	const char *name = file_line_after(status, "Name:\t");
	size_t length = name ? strcspn(name, "\n\\") : 0;

	if (task->comm_read || !name || name[length] != '\n')
		return;
	task->comm = must_allocate(strndup(name, length));
	task->comm_read = true;
}

static void read_status(struct task *task)
{
	uint64_t pid = task->id, uid, capabilities;

	task->status_read = true;
	if (task_read(task, "status", &scratch) || !status_number(scratch.data, "Uid:", &uid))
		return;
	/* Through another namespace's /proc only leaders can be found, and its numbers are not
	 * ours. */
	if (procfs_distance() == 0 && !status_number(scratch.data, "Tgid:", &pid))
		return;
	task->uid = uid;
	task->process = task_get(pid);
	take_comm(task, scratch.data);
	status_number(scratch.data, "VmPin:", &task->pinned_kib);
	task->may_lock_all = status_number_in(scratch.data, "CapEff:", 16, &capabilities) &&
			     capabilities >> CAP_IPC_LOCK & 1;
}

struct task *task_process(struct task *task)
{
	if (unlikely(!task->status_read))
		read_status(task);
	return task->process;
}

const char *user_name(uint32_t uid)
{
	char *name = idmap_get(&user_names, uid);

	if (!name) {
		const struct passwd *user = getpwuid(uid);

		name = user ? xstrdup(user->pw_name) : xasprintf("%u", uid);
		idmap_put(&user_names, uid, name);
		snapshot_on_end(forget);
	}
	return name;
}

const char *task_user(struct task *task)
{
	return task_process(task) ? user_name(task->uid) : NULL;
}

bool task_is_run_by(struct task *task, uint32_t uid)
{
	return task_process(task) && task->uid == uid;
}

char *task_title(struct task *task)
{
	return read_copy(task, "cmdline");
}

/* Unlike /proc, kill() tells a hidden task from one that has gone. */
static bool may_exist(const struct task *task)
{
	return !kill((pid_t)task->id, 0) || errno != ESRCH;
}

static char *read_cgroups(struct task *task)
{
	char *text = read_copy(task, "cgroup");
	const char *listed = !text && may_exist(task) ? cgroup_census_find(task->id) : NULL;

	return listed ? xstrdup(listed) : text;
}

const char *task_cgroup(struct task *task)
{
	if (unlikely(!task->cgroups_read)) {
		task->cgroups_read = true;
		task->cgroups = read_cgroups(task);
		task->cgroup = task->cgroups ? cgroup_path_from_proc(task->cgroups) : NULL;
	}
	return task->cgroup;
}

const char *task_job(struct task *task)
{
	if (unlikely(!task->job_sought)) {
		task->job_sought = true;
		task_cgroup(task);
		task->job = task->cgroups ? job_from_proc(task->cgroups) : NULL;
	}
	return task->job;
}

bool task_is_unread(struct task *task)
{
	return !task_cgroup(task) && may_exist(task);
}

/* Capabilities that are held in a user namespace lift no limit. Only the host's maps every id. */
static bool is_in_host_user_namespace(struct task *task)
{
	return task->uid == 0 || task_read(task, "uid_map", &scratch) ||
	       strstr(scratch.data, " 4294967295");
}

bool task_memlock(struct task *task, uint64_t *pinned, uint64_t *limit)
{
	if (!task_process(task) || (task->may_lock_all && is_in_host_user_namespace(task)))
		return false;
	*pinned = task->pinned_kib * 1024;
	return !task_read(task, "limits", &scratch) &&
	       status_number(scratch.data, "Max locked memory", limit);
}
