/* SPDX-License-Identifier: GPL-2.0-only */
/* The BPF objects that are embedded in rdma-probe. Each loads, or fails to, by itself. */
#ifndef RDMA_PROBE_LOADER_H
#define RDMA_PROBE_LOADER_H

#include <bpf/libbpf.h>

#include "base/util.h"

/* Start with the first two members. */
struct probe {
	const unsigned char *image; /* as in: #embed "probe/NAME.bpf.o" */
	size_t size;
	/* If set, it gets the object before that is loaded. */
	void (*prepare)(struct bpf_object *object, const void *context);
	const void *context;

	struct bpf_object *object;
	void *shared;	   /* its one variable that is SHARED */
	struct walk *walk; /* if it includes walk.bpf.h */
	int error;
	char *message;
};

/* Only the first call does anything; the later ones give its result. Nothing is attached. */
int probe_load(struct probe *probe);
/* Undo that, or forget its failure. Nothing may be attached. */
void probe_unload(struct probe *probe);
/* The descriptor of one of its programs, or maps. */
int probe_program(const struct probe *probe, const char *name);
int probe_map(const struct probe *probe, const char *name);
/* Run a RUNNABLE() once. Gives what that returns, or a negative errno. */
int probe_run(int program);

/* How often the kernel has skipped a program, because that was running on the CPU already. */
uint64_t probe_skipped(int program);

typedef void entry_handler(const void *key, const void *value, void *context);

/*
 * Hand each entry of one of its hash maps to @take. The first is for a map from which no program
 * deletes. The second also empties the map.
 */
int probe_list(const struct probe *probe, const char *map_name, entry_handler *take, void *context);
int probe_drain(const struct probe *probe, const char *map_name, entry_handler *take,
		void *context);

#endif
