// SPDX-License-Identifier: GPL-2.0-only
#include "probe/loader.h"

#include <bpf/bpf.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/error.h"
#include "kernel/file.h"
#include "probe/types.h"

static int log_to_stderr(enum libbpf_print_level level, const char *format, va_list args)
{
	return level == LIBBPF_DEBUG ? 0 : vfprintf(stderr, format, args);
}

static bool is_locked_down(void)
{
	CLEANUP(host_close) struct host host = { .root = "" };
	CLEANUP(buffer_free) struct buffer modes = {};

	return !file_read(host_root(&host), &modes, "/sys/kernel/security/lockdown") &&
	       strstr(modes.data, "[confidentiality]");
}

static int fail_load(int err)
{
	if (is_locked_down())
		return fail_as(err,
			       "The kernel is locked down for confidentiality, which forbids the probe.");
	return hint(fail_errno(err, "The kernel did not accept the probe"),
		    "Set RDMA_PROBE_LOG=1 to see why.");
}

static int map_section(const struct probe *probe, const char *section, void **memory)
{
	const struct bpf_map *map = bpf_object__find_map_by_name(probe->object, section);

	if (!map)
		return 0;
	*memory = mmap(NULL, bpf_map__value_size(map), PROT_READ | PROT_WRITE, MAP_SHARED,
		       bpf_map__fd(map), 0);
	return *memory == MAP_FAILED ? fail_errno(-errno, "Cannot map the probe's memory") : 0;
}

static int open_and_load(struct probe *probe, int types)
{
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", types);
	LIBBPF_OPTS(bpf_object_open_opts, options, .btf_custom_path = path);
	struct bpf_map *word;
	uint32_t word_type;
	int err;

	libbpf_set_print(getenv("RDMA_PROBE_LOG") ? log_to_stderr : NULL);
	probe->object = bpf_object__open_mem(probe->image, probe->size, &options);
	if (!probe->object)
		return fail_load(-errno);
	if (probe->prepare)
		probe->prepare(probe->object, probe->context);
	word = bpf_object__find_map_by_name(probe->object, ".rodata.word");
	err = types_write(bpf_object__btf(probe->object), types, word ? &word_type : NULL);
	if (err)
		return err;
	err = word ? bpf_map__set_initial_value(word, &word_type, sizeof(word_type)) : 0;
	err = err ?: bpf_object__load(probe->object);
	return err ? fail_load(err) : 0;
}

static int load(struct probe *probe)
{
	int types = memfd_create("types", MFD_CLOEXEC), err;

	if (types < 0)
		return fail_errno(-errno, "The probe cannot store the kernel's types");
	err = open_and_load(probe, types);
	close(types);
	/* The kernel's types took megabytes, and the helper may stay for months. */
	malloc_trim(0);
	if (err)
		return err;
	return map_section(probe, ".data.shared", &probe->shared) ?:
		       map_section(probe, ".data.walk", (void **)&probe->walk);
}

int probe_load(struct probe *probe)
{
	if (probe->error) {
		error_restore(xstrdup(probe->message));
	} else if (!probe->object && (probe->error = load(probe))) {
		probe->message = error_save();
		bpf_object__close(probe->object);
		probe->object = NULL;
	}
	return probe->error;
}

static void unmap_section(const struct probe *probe, const char *section, void *memory)
{
	if (probe->object && memory)
		munmap(memory,
		       bpf_map__value_size(bpf_object__find_map_by_name(probe->object, section)));
}

void probe_unload(struct probe *probe)
{
	unmap_section(probe, ".data.shared", probe->shared);
	unmap_section(probe, ".data.walk", probe->walk);
	bpf_object__close(probe->object);
	free(probe->message);
	*probe = (struct probe){ probe->image, probe->size, probe->prepare,
				 .context = probe->context };
}

int probe_program(const struct probe *probe, const char *name)
{
	return bpf_program__fd(bpf_object__find_program_by_name(probe->object, name));
}

int probe_map(const struct probe *probe, const char *name)
{
	return bpf_object__find_map_fd_by_name(probe->object, name);
}

int probe_run(int program)
{
	LIBBPF_OPTS(bpf_test_run_opts, run);
	int err = bpf_prog_test_run_opts(program, &run);

	return err ? fail_errno(err, "Cannot run the probe") : (int)run.retval;
}

uint64_t probe_skipped(int program)
{
	struct bpf_prog_info info = {};
	uint32_t size = sizeof(info);

	return bpf_obj_get_info_by_fd(program, &info, &size) ? 0 : info.recursion_misses;
}

static int fail_to_read(int err)
{
	return fail_errno(err, "Cannot read the probe's map");
}

/* Not in batches: a CPU runs no kprobe while a thread is in such a call, even a preempted one. */
int probe_list(const struct probe *probe, const char *map_name, entry_handler *take, void *context)
{
	const struct bpf_map *map = bpf_object__find_map_by_name(probe->object, map_name);
	AUTO_FREE char *key = xcalloc(1, bpf_map__key_size(map));
	AUTO_FREE char *value = xcalloc(1, bpf_map__value_size(map));
	const int fd = bpf_map__fd(map);
	int err = bpf_map_get_next_key(fd, NULL, key);

	for (; !err; err = bpf_map_get_next_key(fd, key, key)) {
		err = bpf_map_lookup_elem(fd, key, value);
		if (err)
			return fail_to_read(err);
		take(key, value, context);
	}
	return err == -ENOENT ? 0 : fail_to_read(err);
}

int probe_drain(const struct probe *probe, const char *map_name, entry_handler *take, void *context)
{
	const uint32_t batch_size = 1024;
	const struct bpf_map *map = bpf_object__find_map_by_name(probe->object, map_name);
	size_t key_size = bpf_map__key_size(map), value_size = bpf_map__value_size(map);
	AUTO_FREE char *keys = xcalloc(batch_size, key_size);
	AUTO_FREE char *values = xcalloc(batch_size, value_size);
	uint32_t bucket = 0;
	int err = 0;

	for (uint32_t *from = NULL; !err; from = &bucket) {
		uint32_t count = batch_size;

		err = bpf_map_lookup_and_delete_batch(bpf_map__fd(map), from, &bucket, keys, values,
						      &count, NULL);
		if (err && err != -ENOENT)
			return fail_to_read(err);
		for (size_t i = 0; i < count; i++)
			take(keys + i * key_size, values + i * value_size, context);
	}
	return 0;
}
