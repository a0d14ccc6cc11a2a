// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/device_netns.h"

#include "base/error.h"
#include "kernel/nldev.h"
#include "kernel/sysfs.h"

struct search {
	struct host *host;
	struct all_devices *all;
};

static void forget(void *cache)
{
	struct all_devices *all = cache;

	vec_free(&all->seen);
	string_list_free(&all->unseen);
}

/* A namespace that cannot be entered shows later, by the devices that nobody has listed. */
static void add_namespace(const struct netns *netns, void *context)
{
	const struct search *search = context;

	quietly(device_list_in(search->host, netns, &search->all->seen));
}

int device_compare(const void *a, const void *b)
{
	const struct device *left = *(const struct device *const *)a;
	const struct device *right = *(const struct device *const *)b;

	return COMPARE(!!left->netns.inode, !!right->netns.inode) ?:
		       COMPARE(left->index, right->index);
}

/* Verbs nodes belong to no namespace, and anyone may read which device each is for. */
static void find_unseen(struct host *host, struct all_devices *all)
{
	CLEANUP(string_list_free) struct string_list nodes = {}, names = {};

	sysfs_list_verbs_nodes(host, &nodes, &names);
	for_each_device(device, &all->seen) {
		vec_for_each(name, &names) {
			if (streq(*name, device->name)) {
				**name = '\0';
				break;
			}
		}
	}
	vec_for_each(name, &names)
		if (**name)
			vec_push(&all->unseen, xstrdup(*name));
}

int device_list_everywhere(struct host *host, const struct all_devices **all)
{
	static const struct cache_type cache = { sizeof(struct all_devices), .release = forget };
	struct search search = { host, .all = host_cache(host, &cache) };
	const struct device_array *own;
	int err = device_list(host, &own);

	*all = search.all;
	if (err || search.all->is_listed)
		return err;
	search.all->is_listed = true;
	for_each_device(device, own)
		vec_push(&search.all->seen, device);
	if (netns_mode_is_shared(host) || !netns_is_initial(host))
		return 0;

	netns_each_other(host, add_namespace, &search);
	vec_sort(&search.all->seen, device_compare);
	find_unseen(host, search.all);
	return 0;
}

int device_fail_unseen(const char *name)
{
	error_set("%s is in another network namespace, which cannot be read from here.", name);
	return hint(-EACCES,
		    "That takes root on the host (CAP_SYS_ADMIN), and a view of that namespace's processes or of /run/netns.");
}

int device_find_everywhere(struct host *host, const char *name, const struct device **device)
{
	const struct all_devices *all;
	int err = device_find(host, name, device);

	if (err != -ENODEV)
		return err;
	quietly(device_list_everywhere(host, &all));
	for_each_device(each, &all->seen) {
		if (!streq(each->name, name))
			continue;
		if (*device)
			return hint(fail("The network namespaces %s and %s each have a device %s.",
					 (*device)->netns.name, each->netns.name, name),
				    "Write index:%u or index:%u for the one that you mean.",
				    (*device)->index, each->index);
		*device = each;
	}
	vec_for_each(unseen, &all->unseen)
		if (!*device && streq(*unseen, name))
			return device_fail_unseen(name);
	return *device ? 0 : err;
}
