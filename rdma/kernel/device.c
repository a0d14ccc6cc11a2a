// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/device.h"

#include "base/error.h"
#include "base/suggest.h"
#include "kernel/nldev.h"
#include "record/keyed.h"
#include "uapi/rdma/rdma_ext.h"

struct known_devices {
	struct idmap by_index;
	struct device_array own;
	bool is_listed;
};

static void forget_devices(void *cache)
{
	struct known_devices *known = cache;

	idmap_clear(&known->by_index, free);
	vec_free(&known->own);
}

void device_free_copies(void *array)
{
	struct device_array *copies = array;

	for_each_device(device, copies)
		free((void *)device);
	vec_free(copies);
}

static const struct cache_type known_devices = { sizeof(struct known_devices),
						 .release = forget_devices };
static const struct cache_type last_listed = { sizeof(struct device_array), device_free_copies,
					       CACHE_FOR_EVER };

struct device *device_copy(const struct device *device)
{
	const char *texts[] = { device->name ?: "", device->netns.name ?: "",
				device->netns.path ?: "" };
	size_t size = sizeof(*device) + device->attrs.length;
	struct device *copy;
	char *end;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		size += strlen(texts[i]) + 1;
	copy = xcalloc(1, size);
	*copy = *device;
	copy->attrs.data = (char *)(copy + 1);
	end = mempcpy(copy + 1, device->attrs.data ?: "", device->attrs.length);
	copy->name = end;
	end = stpcpy(end, texts[0]) + 1;
	if (device->netns.inode) {
		copy->netns.name = end;
		copy->netns.path = end = stpcpy(end, texts[1]) + 1;
		stpcpy(end, texts[2]);
	}
	return copy;
}

const struct device *device_named(const struct device_array *devices, const char *name)
{
	for_each_device(device, devices)
		if (streq(device->name, name))
			return device;
	return NULL;
}

const struct device *device_with_index(const struct device_array *devices, uint64_t index)
{
	for_each_device(device, devices)
		if (device->index == index)
			return device;
	return NULL;
}

struct listing {
	const struct nldev_request *request;
	struct device_array *devices;
};

static int add_device(struct attrs reply, void *context)
{
	const struct listing *listing = context;
	struct known_devices *known = host_cache(listing->request->host, &known_devices);
	uint64_t index = attrs_number_or(reply, RDMA_NLDEV_ATTR_DEV_INDEX, UINT64_MAX);
	const struct device found = {
		.host = listing->request->host,
		.index = index,
		.port_count =
			MIN(attrs_number_or(reply, RDMA_NLDEV_ATTR_PORT_INDEX, 0), PORT_COUNT_MAX),
		.name = attrs_string(reply, RDMA_NLDEV_ATTR_DEV_NAME),
		.capabilities = keyed_find(reply, RDMA_EXT_KEY_CAPS, false).number,
		.attrs = reply,
		.netns = listing->request->netns,
	};

	if (index > UINT32_MAX || !found.name)
		return 0;
	if (!idmap_get(&known->by_index, index))
		idmap_put(&known->by_index, index, device_copy(&found));
	/* The dump resumes by position, so a new device can make it repeat one. */
	else if (device_with_index(listing->devices, index))
		return 0;
	vec_push(listing->devices, idmap_get(&known->by_index, index));
	return 0;
}

int device_list_in(struct host *host, const struct netns *netns, struct device_array *devices)
{
	struct nldev_request request;
	size_t before = devices->count;
	int err;

	nldev_prepare_global(&request, RDMA_NLDEV_CMD_GET, host)->netns = *netns;
	err = nldev_dump(&request, 0, add_device, &(struct listing){ &request, devices });
	if (err)
		devices->count = before;
	return err;
}

int device_list(struct host *host, const struct device_array **devices)
{
	struct known_devices *known = host_cache(host, &known_devices);
	struct device_array *copies = host_cache(host, &last_listed);
	int err;

	*devices = &known->own;
	if (known->is_listed)
		return 0;
	err = device_list_in(host, &(struct netns){}, &known->own);
	known->is_listed = !err;
	device_free_copies(copies);
	for_each_device(device, &known->own)
		vec_push(copies, device_copy(device));
	return err;
}

/* A batch names a device on every line. Asking if it still has that name beats listing them all. */
static const struct device *confirm(struct host *host, const char *name)
{
	const struct known_devices *known = host_cache(host, &known_devices);
	const struct device *device = device_named(host_cache(host, &last_listed), name);
	struct device_array found = {};
	struct nldev_request request;

	if (!device || known->is_listed)
		return NULL;
	if (!idmap_get(&known->by_index, device->index))
		nldev_get(nldev_prepare(&request, RDMA_NLDEV_CMD_GET, device, 0), add_device,
			  &(struct listing){ &request, &found });
	vec_free(&found);
	device = idmap_get(&known->by_index, device->index);
	return device && streq(device->name, name) ? device : NULL;
}

int device_find(struct host *host, const char *name, const struct device **device)
{
	struct suggestions suggestions = { .typed = name };
	const struct device_array *devices;
	int err;

	*device = confirm(host, name);
	if (*device)
		return 0;
	err = device_list(host, &devices);
	*device = device_named(devices, name);
	if (err || *device)
		return err;

	error_set("Wrong device name - %s", name);
	if (!devices->count)
		error_add("There is no RDMA device here. 'rdma link add' makes a soft one.");
	for_each_device(other, devices)
		suggest_offer(&suggestions, other->name);
	return suggest_hint(&suggestions, -ENODEV);
}

bool device_exists(struct host *host, const char *name)
{
	const struct device *device;

	return !quietly(device_find(host, name, &device));
}

bool device_is_gone(const struct device *device)
{
	return quietly(device_query(device, 0, RDMA_NLDEV_CMD_GET, NULL, NULL)) == -EINVAL;
}

static void ask_about_verbs_node(const struct device *device, reply_handler handler, void *context)
{
	struct nldev_request request;

	nldev_prepare(&request, RDMA_NLDEV_CMD_GET_CHARDEV, device, 0);
	mnl_attr_put_strz(&request.header, RDMA_NLDEV_ATTR_CHARDEV_TYPE, "uverbs");
	quietly(nldev_get(&request, handler, context));
}

enum rdma_driver_id device_driver(const struct device *device)
{
	struct wanted_number driver = { .attr = RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID };

	ask_about_verbs_node(device, take_wanted_number, &driver);
	return driver.value.present ? driver.value.number : RDMA_DRIVER_UNKNOWN;
}

static int take_node(struct attrs reply, void *node)
{
	const char *name = attrs_string(reply, RDMA_NLDEV_ATTR_CHARDEV_NAME);

	*(char **)node = name ? xstrdup(name) : NULL;
	return 0;
}

char *device_verbs_node(const struct device *device)
{
	char *node = NULL;

	ask_about_verbs_node(device, take_node, &node);
	return node;
}

const char *device_link_type(const struct device *device)
{
	enum rdma_driver_id driver = device_driver(device);

	if (driver == RDMA_DRIVER_RXE)
		return "rxe";
	return driver == RDMA_DRIVER_SIW ? "siw" : NULL;
}

int device_query(const struct device *device, uint32_t port, unsigned int command,
		 record_handler handler, void *context)
{
	struct nldev_request request;

	return nldev_get_record(nldev_prepare(&request, command, device, port), device, handler,
				context);
}
