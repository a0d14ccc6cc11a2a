// SPDX-License-Identifier: GPL-2.0-only
/* Batch and configuration files. They are read and checked, but not run. */
#include <sys/mman.h>
#include <unistd.h>

#include "cli/request.h"
#include "host/host.h"
#include "policy/setting.h"
#include "syntax/script.h"

static const char *save(const void *data, size_t size)
{
	static char *path;
	static int fd;

	if (!path) {
		fd = memfd_create("script", 0);
		path = xasprintf("/proc/self/fd/%d", fd);
	}
	if (ftruncate(fd, 0) || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return path;
}

static void read_batch(const char *path)
{
	CLEANUP(script_close) struct script script;

	if (script_open(&script, path))
		abort();
	while (!script.ended) {
		struct request request;
		struct arguments arguments;

		if (script_next(&script, &arguments))
			continue;
		request_parse(&request, &pretend_host, &(const struct options){}, arguments);
		request_free(&request);
		host_end_snapshot(&pretend_host);
	}
}

/* Any name that is saved reads back the same. */
static void round_trip(const char *name)
{
	CLEANUP(buffer_free) struct buffer line = {};
	CLEANUP(script_close) struct script script;
	struct arguments arguments;

	buffer_add_string(&line, "name ");
	script_add_argument(&line, name);
	script_open(&script, save(line.data, line.length));
	script.has_escapes = true;
	if (script_next(&script, &arguments) || arguments.count != 2 ||
	    !streq(arguments.next[1], name))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *name = must_allocate(strndup((const char *)data, size));
	CLEANUP(settings_free) struct settings settings = {};
	const char *path = save(data, size);

	read_batch(path);
	settings_read_file(&pretend_host, &settings, path);
	settings_settle(&settings);
	host_end_snapshot(&pretend_host);
	round_trip(name);
	return 0;
}
