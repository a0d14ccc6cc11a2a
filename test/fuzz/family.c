// SPDX-License-Identifier: GPL-2.0-only
/* Replies from the rdma_ext family. */
#include "host/host.h"

static const char *const commands[] = {
	"res show srq",
	"res show counter",
	"stat qp",
	"stat qp describe",
	"stat qp create link rxe0/1",
	"pace",
	"pace show binding",
	"pace show limits",
	"pace alloc dev rxe0 rate 1bit",
	"pace bind dev rxe0 index 1 lqpn 2-3",
	"pace unbind dev rxe0 lqpn 2",
	"pace free dev rxe0 index 1",
	"cgroup",
	"cgroup show /job",
	"usage",
	"metrics",
	"config save",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	run_listing_with_damage(SOURCE_FAMILY, commands, ARRAY_SIZE(commands), data, size);
	return 0;
}
