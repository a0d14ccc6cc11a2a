/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pretend host, put under the real program by the linker's --wrap. It is healthy, except that
 * the fuzzer's bytes damage what one of its sources says. Nothing reaches the real kernel.
 */
#ifndef FUZZ_HOST_H
#define FUZZ_HOST_H

#include "kernel/host.h"

enum source {
	SOURCE_NONE,
	SOURCE_NLDEV,
	SOURCE_FAMILY,
	SOURCE_FILES
};

enum damage {
	DAMAGE_NONE,
	DAMAGE_MISSING,
	DAMAGE_VALUE,
	DAMAGE_BYTES
};

/* The input is a list of edits: how many answers to leave alone, a damage, and its bytes. */
void damage_start(enum source source, const uint8_t *data, size_t size);
enum damage damage_next(enum source source);
uint64_t damage_number(size_t size);
/* Append a counted run of the input. */
void damage_bytes(struct buffer *out);

extern struct host pretend_host;
/* The devices say that they have our patches. */
extern bool host_is_patched;

/* Fail unless all that was printed since the last call is safe text, and valid if @json. */
void output_check(bool json);

/* The first two bytes choose a command that only reads, and its options. The rest is damage. */
void run_listing_with_damage(enum source source, const char *const *commands, size_t count,
			     const uint8_t *data, size_t size);

/* Declares the stand-in for a function, and checks its type. */
#define WRAPS(function) typeof(function) __wrap_##function

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
