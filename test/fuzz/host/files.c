// SPDX-License-Identifier: GPL-2.0-only
/* procfs, sysfs and cgroupfs: texts from a table, in the empty folders that test/fuzz/run makes. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>

#include "host.h"
#include "kernel/file.h"
#include "kernel/verbs.h"

static const struct {
	const char *pattern, *text;
} files[] = {
	{ "*/mountinfo", "1 0 0:1 / cgroup rw - cgroup2 none rw" },
	{ "*/status", "Name:\tapp\nTgid:\t1\nPid:\t1\nUid:\t0\t0\t0\t0\nNSpid:\t1\nCapEff:\t0" },
	{ "*/comm", "app" },
	{ "*/cgroup", "1:name=systemd:/a.service\n0::/job/slurm/job_7/kubepods/pod1/docker/1" },
	{ "*/limits", "Max locked memory         65536                unlimited            bytes" },
	{ "rdma.*events", "rxe0 hca_object.max=1 hca_object.alloc_fail=1 qp.alloc_fail=2" },
	{ "rdma.*", "rxe0 hca_handle=1 hca_object=max qp=2 \nother index=3 mr_mem=4096" },
	{ "*/link_layer", "Ethernet" },
	{ "*/rate", "2.5 Gb/sec (1X SDR)" },
	{ "*/numa_node", "0" },
	{ "gids/[01]", "0000:0000:0000:0000:0000:ffff:c000:0201" },
	{ "gid_attrs/types/*", "RoCE v2" },
	{ "gid_attrs/ndevs/*", "d0" },
	{ "port_*", "4096" },
};

/* Some bytes in place of others, anywhere in the text. */
static void splice_damage(struct buffer *text, const char *healthy)
{
	size_t length = strlen(healthy), start = damage_number(1) % (length + 1);
	size_t end = start + damage_number(1) % (length - start + 1);

	buffer_add(text, healthy, start);
	damage_bytes(text);
	buffer_add_string(text, healthy + end);
}

WRAPS(file_read);
int __wrap_file_read(UNUSED int directory, const char *path, struct buffer *text)
{
	size_t i = 0;
	enum damage damage;

	text->length = 0;
	while (i < ARRAY_SIZE(files) && fnmatch(files[i].pattern, path, 0))
		i++;
	if (i == ARRAY_SIZE(files))
		return -ENOENT;
	/* The mount is looked up only once, so its text is fuzzed apart. */
	damage = i ? damage_next(SOURCE_FILES) : DAMAGE_NONE;
	if (damage == DAMAGE_MISSING)
		return -(int)(1 + damage_number(1) % EHWPOISON);
	if (damage)
		splice_damage(text, files[i].text);
	else
		buffer_add_string(text, files[i].text);
	buffer_string(text);
	return 0;
}

DIR *__real_opendir(const char *path);
int __real_open(const char *path, int flags, ...);

WRAPS(opendir);
DIR *__wrap_opendir(const char *path)
{
	return __real_opendir(starts_with(path, "/sys/") ? "counters" : path);
}

WRAPS(open);
int __wrap_open(UNUSED const char *path, int flags, ...)
{
	if ((flags & O_ACCMODE) != O_RDONLY)
		abort();
	return __real_open("counters", flags);
}

WRAPS(verbs_device_maxima);
struct device_maxima __wrap_verbs_device_maxima(UNUSED const struct device *device)
{
	return (struct device_maxima){ .qp = 1 };
}

WRAPS(verbs_port_mtu);
struct value __wrap_verbs_port_mtu(UNUSED const struct device *device, UNUSED uint32_t port)
{
	return number_value(1024);
}
