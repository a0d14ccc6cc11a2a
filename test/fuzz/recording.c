// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recordings: one of test/recordings with the input's changes to its answers, sealed again as
 * someone hostile would. test/fuzz/run unpacks them into the present directory.
 */
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "host/host.h"
#include "kernel/recording.h"
#include "kernel/recording_file.h"

static const char *const commands[] = {
	"dev",
	"link",
	"system",
	"gid",
	"res",
	"res show qp",
	"res show qp pid 1-999",
	"res show cm_id",
	"res show mr",
	"res show srq",
	"res show counter",
	"stat",
	"stat qp",
	"stat mode",
	"usage",
	"usage by job",
	"usage by dev",
	"cgroup",
	"pace show binding",
	"metrics",
	"doctor",
	"config save",
};

static void read_seed(struct buffer *answers, uint64_t choice)
{
	static glob_t seeds;
	int fd;

	if (!seeds.gl_pathc && glob("*.answers", 0, NULL, &seeds))
		abort();
	fd = open(seeds.gl_pathv[choice % seeds.gl_pathc], O_RDONLY);
	if (buffer_read(answers, fd))
		abort();
	close(fd);
	answers->length -= sizeof(uint64_t);
}

/* Each edit is a place, and a counted run of bytes to put there. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(buffer_free) struct buffer answers = {}, bytes = {};
	uint64_t place;

	if (size < 3)
		return 0;
	read_seed(&answers, data[2]);
	damage_start(SOURCE_NONE, data + 2, size - 2);
	while ((place = damage_number(3) % answers.length)) {
		bytes.length = 0;
		damage_bytes(&bytes);
		memcpy(answers.data + place, buffer_string(&bytes),
		       MIN(bytes.length % 16, answers.length - place));
	}
	recording_seal(&answers);
	/* So that the sanitizer sees a read past the end. */
	answers.data = must_allocate(realloc(answers.data, answers.length));
	if (!recording_replay(&pretend_host, &answers))
		run_listing_with_damage(SOURCE_NONE, commands, ARRAY_SIZE(commands), data, 2);
	recording_close(&pretend_host);
	return 0;
}
