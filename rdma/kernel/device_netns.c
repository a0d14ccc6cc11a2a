// SPDX-License-Identifier: GPL-2.0-only
/* The devices of the whole host: ours, and those that other network namespaces have taken. */
#include "base/error.h"
#include "kernel/device.h"
#include "kernel/netns.h"
#include "kernel/nldev.h"
#include "kernel/snapshot.h"
#include "kernel/sysfs.h"
#include "kernel/system.h"

static struct everywhere {
	bool is_fresh;
	struct device_array devices;
	VEC(struct netns *) namespaces;
	VEC(struct device *) lists;
	struct buffer unseen;
} everywhere;

static void forget(void)
{
	nldev_leave_namespaces();
	vec_for_each(list, &everywhere.lists)
		device_free_list(list);
	vec_for_each(netns, &everywhere.namespaces)
		netns_close(*netns);
	vec_free(&everywhere.lists);
	vec_free(&everywhere.namespaces);
	vec_free(&everywhere.devices);
	buffer_free(&everywhere.unseen);
	everywhere.is_fresh = false;
}

/* A namespace that cannot be entered shows later, by the devices that nobody has listed. */
static bool adopt(struct netns *netns, UNUSED void *context)
{
	struct device *first = NULL;

	device_read_list(netns, &first);
	nldev_leave_namespaces();
	if (!first)
		return false;
	vec_push(&everywhere.lists, first);
	vec_push(&everywhere.namespaces, netns);
	for_each_device(device, first)
		vec_push(&everywhere.devices, device);
	return true;
}

static int compare_indexes(const void *a, const void *b)
{
	return COMPARE((*(const struct device *const *)a)->index,
		       (*(const struct device *const *)b)->index);
}

/* Verbs nodes belong to no namespace, and anyone may read which device each is for. */
static void note_if_unseen(UNUSED const char *node, const char *name, void *context)
{
	struct device_array *unmatched = context;

	vec_for_each(device, unmatched) {
		if (*device && streq((*device)->name, name)) {
			*device = NULL;
			return;
		}
	}
	buffer_add(&everywhere.unseen, name, strlen(name) + 1);
}

static void look_elsewhere(void)
{
	struct device_array *devices = &everywhere.devices, unmatched = {};
	size_t own = devices->count;

	netns_each_other(adopt, NULL);
	if (devices->count > own)
		qsort(devices->items + own, devices->count - own, sizeof(*devices->items),
		      compare_indexes);
	vec_for_each(device, devices)
		vec_push(&unmatched, *device);
	sysfs_each_verbs_node(note_if_unseen, &unmatched);
	vec_free(&unmatched);
}

int device_list_everywhere(const struct device_array **devices)
{
	const struct device *first;
	int err = device_list(&first);

	*devices = &everywhere.devices;
	if (err || everywhere.is_fresh)
		return err;
	everywhere.is_fresh = true;
	snapshot_on_end(forget);
	for_each_device(device, first)
		vec_push(&everywhere.devices, device);
	if (!system_setting(RDMA_NLDEV_SYS_ATTR_NETNS_MODE) && netns_is_initial())
		look_elsewhere();
	return 0;
}

const struct device *device_with_index(uint64_t index)
{
	const struct device_array *devices;

	device_list_everywhere(&devices);
	vec_for_each(device, devices)
		if ((*device)->index == index)
			return *device;
	return NULL;
}

const char *device_next_unseen(const char *name)
{
	const struct buffer *unseen = &everywhere.unseen;
	size_t offset = name ? name - unseen->data + strlen(name) + 1 : 0;

	return offset < unseen->length ? unseen->data + offset : NULL;
}

int device_fail_unseen(const char *name)
{
	error_set("%s is in another network namespace, which cannot be read from here.", name);
	return hint(-EACCES,
		    "That takes root on the host (CAP_SYS_ADMIN), and a view of that namespace's processes or of /run/netns.");
}

int device_find_everywhere(const char *name, const struct device **device)
{
	const struct device_array *devices;
	int err = device_find(name, device);
	char *message;

	if (err != -ENODEV)
		return err;
	message = error_save();
	device_list_everywhere(&devices);
	error_restore(message);
	vec_for_each(each, devices) {
		if (!streq((*each)->name, name))
			continue;
		if (*device)
			return hint(fail("The network namespaces %s and %s each have a device %s.",
					 (*device)->netns_name, (*each)->netns_name, name),
				    "Write index:%u or index:%u for the one that you mean.",
				    (*device)->index, (*each)->index);
		*device = *each;
	}
	for_each_unseen_device(unseen) if (!*device &&
					   streq(unseen, name)) return device_fail_unseen(name);
	return *device ? 0 : err;
}
