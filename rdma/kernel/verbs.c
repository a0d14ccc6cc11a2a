// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/verbs.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/helper.h"

static int ask_helper(const void *name, struct buffer *answer)
{
	return quietly(helper_run("rdma-verbs", name, -1, answer));
}

const struct verbs_facts *verbs_facts(const struct device *device, bool may_be_old)
{
	static const struct cache_type caches[] = {
		{ .size = sizeof(struct verbs_facts) },
		{ sizeof(struct verbs_facts), .lifetime = 600 * NSEC_PER_SEC },
	};
	struct verbs_facts *facts =
		host_cache_for(device->host, &caches[may_be_old], device->index);
	CLEANUP(buffer_free) struct buffer answer = {};

	/* A new device may have had no node yet. libibverbs sees only this network namespace. */
	if (!facts->max_qp && !device->netns.inode &&
	    !host_ask(device->host, &answer, ask_helper, device->name, "verbs %u", device->index))
		answer_take(&answer, facts);
	return facts;
}
