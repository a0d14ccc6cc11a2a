// SPDX-License-Identifier: GPL-2.0-only
#include "base/replace.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/signals.h"

/* Hidden and without a suffix, so that no reader of the directory takes it for the real one. */
#define TEMPORARY_NAME ".rdma-XXXXXX"

/* The file that @path stands for, to be freed, and the owner and mode that it is to have. */
static int find_target(const char *path, char **target, struct stat *status)
{
	mode_t mask = umask(0);

	umask(mask);
	if (lstat(path, status) && errno == ENOENT) {
		*status =
			(struct stat){ .st_mode = DEFFILEMODE & ~mask, .st_uid = -1, .st_gid = -1 };
		*target = xstrdup(path);
		return 0;
	}
	if (stat(path, status))
		return fail_errno(-errno, "Cannot %s '%s'",
				  errno == ENOENT ? "follow the link" : "write", path);
	if (!S_ISREG(status->st_mode))
		return fail("'%s' is not a regular file; name one.", path);
	*target = realpath(path, NULL);
	/* A rename would take no notice of the file's own permissions. */
	if (!*target || faccessat(AT_FDCWD, *target, W_OK, AT_EACCESS))
		return fail_errno(-errno, "Cannot write '%s'", path);
	return 0;
}

/* By now the new file is in place, and some file systems cannot do this: there is no failing. */
static void sync_directory(const char *directory)
{
	int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return;
	fsync(fd);
	close(fd);
}

static int replace(const char *path, const struct buffer *content, mode_t forbidden)
{
	AUTO_FREE char *target = NULL, *parent = NULL, *temporary = NULL;
	const char *directory, *step = "write";
	struct stat status;
	int fd, err = find_target(path, &target, &status);

	if (err)
		return err;
	parent = xstrdup(target);
	directory = dirname(parent);
	temporary = xasprintf("%s/" TEMPORARY_NAME, directory);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return fail_errno(-errno, "Cannot make a file in '%s'", directory);

	if (fchown(fd, status.st_uid, status.st_gid) ||
	    fchmod(fd, status.st_mode & ALLPERMS & ~forbidden)) {
		err = -errno;
		step = "keep the owner and mode of";
	}
	err = err ?: buffer_write(content, fd);
	if (!err && fsync(fd))
		err = -errno;
	if (close(fd) && !err)
		err = -errno;
	if (!err && rename(temporary, target))
		err = -errno;
	if (err) {
		unlink(temporary);
		return fail_errno(err, "Cannot %s '%s'", step, path);
	}
	sync_directory(directory);
	return 0;
}

int replace_file(const char *path, const struct buffer *content, mode_t forbidden)
{
	return uninterrupted(replace(path, content, forbidden));
}
