// SPDX-License-Identifier: GPL-2.0-only
/* Where a trace listens. */
#include "probe/trace.h"

#include <unistd.h>

#define FOR_FORKS FIRST_OWN_FLAG
#define FOR_SOFT_ROCE (FIRST_OWN_FLAG << 1)

/* clang-format off */
static struct hook table[] = {
	HOOK("ib_uverbs_ioctl", NULL, ESSENTIAL, "ioctl_begins", "ioctl_ends", "ioctl_ends_too"),
	HOOK("ib_uverbs_write", "verbs calls by write()", 0, "write_begins", "write_ends"),
	HOOK("ib_uverbs_close", "close_device", 0, "close_begins", "close_ends"),
	HOOK("ucma_write", "calls to the connection manager", 0,
	     "cm_write_begins", "cm_write_ends", "cm_write_ends_too"),
	HOOK("sched_process_fork", NULL, ESSENTIAL | FOR_FORKS, "forked"),

	HOOK("ib_modify_qp_with_udata", "the numbers of modified QPs", 0, "modifying_qp"),
	HOOK("ib_destroy_qp_user", "the numbers of destroyed QPs", 0, "destroying_qp"),
	HOOK("ib_modify_qp_is_ok", "the cause bad-transition", 0, "step_checked"),
	HOOK("rdmacg_try_charge", "the cause cgroup-limit", 0, "charged", "charged_too"),
	HOOK("rdmacg_try_reserve_bytes", NULL, OPTIONAL, "bytes_reserved"),
	{ { "pinned" }, { "ib_umem_get", .later_name = "__ib_umem_get_va" },
	  .shows = "the causes memlock and bad-address" },
	/* Vendors' cores with peer memory have this beside it. */
	HOOK("ib_umem_get_peer", NULL, OPTIONAL, "pinned_or_lent"),
	HOOK("rdma_fill_sgid_attr", "the cause bad-gid", 0, "gid_looked_up"),
	HOOK("rdma_addr_find_l2_eth_by_grh", "the cause no-route for verbs", 0, "peer_resolved"),
	HOOK("addr_resolve", "the cause no-route for cm_resolve_addr", 0, "route_looked_up"),

	HOOK("cm_event_handler", "the connection manager's events", UNSKIPPABLE, "cm_event"),
	HOOK("ib_uverbs_qp_event_handler", "the events of QPs", UNSKIPPABLE, "qp_event"),
	HOOK("ib_uverbs_cq_event_handler", "the events of CQs", UNSKIPPABLE, "cq_event"),
	HOOK("ib_uverbs_srq_event_handler", "the events of SRQs", UNSKIPPABLE, "srq_event"),
	HOOK("ib_dispatch_event_clients", "the events of ports", UNSKIPPABLE, "port_event"),
	HOOK("add_modify_gid", "add_gid", UNSKIPPABLE, "gid_added"),
	HOOK("del_gid", "del_gid", UNSKIPPABLE, "deleting_gid"),
	/* A kprobe, since fentry would keep the driver from being unloaded. */
	HOOK("rxe_qp_error", "qp_error", UNSKIPPABLE | FOR_SOFT_ROCE, "soft_qp_error"),
};
/* clang-format on */

static struct trace_settings settings;

static void size_ring(struct bpf_object *object)
{
	if (settings.shared_ring_bytes)
		bpf_map__set_max_entries(bpf_object__find_map_by_name(object, "sightings"),
					 settings.shared_ring_bytes);
}

static bool is_moot(const struct hook *hook)
{
	if (hook->flags & FOR_FORKS)
		return !settings.only_children;
	/* A driver that is built in has its functions in vmlinux, and no directory. */
	return hook->flags & FOR_SOFT_ROCE && !hook->function.id &&
	       access("/sys/module/rdma_rxe", F_OK);
}

struct hooks *trace_hooks(const struct trace_settings *wanted)
{
	static struct hooks hooks = { table, ARRAY_SIZE(table), size_ring, .is_moot = is_moot };

	settings = *wanted;
	return &hooks;
}
