// SPDX-License-Identifier: GPL-2.0-only
/* All but netlink: answers from a table, by the keys that a recording would keep them under. */
#include <errno.h>
#include <fnmatch.h>

#include "host.h"

static const struct {
	const char *pattern, *text;
} answers[] = {
	{ "*/mountinfo", "1 0 0:1 / /cgroup rw - cgroup2 none rw" },
	{ "@(open|exists|searchable) */@(cgroup|class/infiniband)*", "" },
	{ "directories /cgroup?(/.)", "job/" },
	{ "directories /cgroup/job?(/.)", "task/" },
	{ "list */counters/.", "port_rcv_errors/port_xmit_data/" },
	{ "list */infiniband_verbs", "uverbs0/" },
	{ "read */ibdev", "rxe0" },
	{ "read */status",
	  "Name:\tapp\nTgid:\t1\nPid:\t1\nUid:\t0\t0\t0\t0\nNSpid:\t1\nCapEff:\t0" },
	{ "read */stat", "1 (app) S 0 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 77 0" },
	{ "read */comm", "app" },
	{ "read */cgroup",
	  "1:name=systemd:/a.service\n0::/job/slurm/job_7/kubepods/pod1/docker/1" },
	{ "read */limits",
	  "Max locked memory         65536                unlimited            bytes" },
	{ "read */rdma.*events",
	  "rxe0 hca_handle.max=0 hca_object.max=1 hca_object.alloc_fail=1 qp.alloc_fail=2" },
	{ "read */rdma.*",
	  "rxe0 hca_handle=1 hca_object=max qp=2 \nother index=3 hca_handle=2 mr_mem=4096" },
	{ "read */link_layer", "Ethernet" },
	{ "read */rate", "2.5 Gb/sec (1X SDR)" },
	{ "read */numa_node", "0" },
	{ "read */gids/[01]", "0000:0000:0000:0000:0000:ffff:c000:0201" },
	{ "read */gid_attrs/types/*", "RoCE v2" },
	{ "read */gid_attrs/ndevs/*", "d0" },
	{ "read */port_*", "4096" },
	{ "interface *", "" },
	{ "verbs *", "the bytes of a struct verbs_facts" },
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

WRAPS(host_ask);
int __wrap_host_ask(struct host *, struct buffer *answer, host_source *, const void *,
		    const char *key, ...)
{
	AUTO_FREE char *spelt = NULL;
	enum damage damage;
	size_t i = 0;

	spelt = formatted(key);
	answer->length = 0;
	buffer_string(answer);
	while (i < ARRAY_SIZE(answers) && fnmatch(answers[i].pattern, spelt, FNM_EXTMATCH))
		i++;
	if (i == ARRAY_SIZE(answers))
		return -ENOENT;
	/* The mount is looked up only once, so its text is fuzzed apart. */
	damage = i ? damage_next(SOURCE_FILES) : DAMAGE_NONE;
	if (damage == DAMAGE_MISSING)
		return -(int)(1 + damage_number(1) % EHWPOISON);
	if (damage)
		splice_damage(answer, answers[i].text);
	else
		buffer_add_string(answer, answers[i].text);
	buffer_string(answer);
	return 0;
}
