// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/verbs.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/helper.h"

static void forget(void *by_device)
{
	idmap_clear(by_device, free);
}

static int ask_helper(const void *name, struct buffer *answer)
{
	return quietly(helper_run("rdma-verbs", name, -1, answer));
}

const struct verbs_facts *verbs_facts(const struct device *device, bool may_be_old)
{
	static const struct cache_type caches[] = {
		{ sizeof(struct idmap), .release = forget },
		{ sizeof(struct idmap), forget, 600 * NSEC_PER_SEC },
	};
	struct idmap *known = host_cache(device->host, &caches[may_be_old]);
	struct verbs_facts *facts = idmap_get(known, device->index);
	CLEANUP(buffer_free) struct buffer answer = {};

	if (!facts) {
		facts = xcalloc(1, sizeof(*facts));
		idmap_put(known, device->index, facts);
	}
	/* A new device may have had no node yet. libibverbs sees only this network namespace. */
	if (!facts->max_qp && !device->netns.inode &&
	    !host_ask(device->host, &answer, ask_helper, device->name, "verbs %u", device->index))
		answer_take(&answer, facts);
	return facts;
}
