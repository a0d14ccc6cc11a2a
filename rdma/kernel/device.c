// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/device.h"

#include "base/error.h"
#include "base/suggest.h"
#include "kernel/netns.h"
#include "kernel/nldev.h"
#include "kernel/snapshot.h"
#include "record/keyed.h"
#include "uapi/rdma/rdma_ext.h"

#define PORT_COUNT_MAX 65536

/* Within a snapshot a device has one address, so callers may compare pointers. */
static struct device *devices;
static bool devices_are_fresh, pretending;
static struct device *confirmed; /* fetched singly, while the list above is stale */

static void free_first(struct device **list)
{
	struct device *device = *list;

	*list = device->next;
	free(device);
}

void device_free_list(struct device **first)
{
	while (*first)
		free_first(first);
}

static void forget(void)
{
	device_free_list(&confirmed);
	devices_are_fresh = false;
}

/* Put the device of a GET reply at the front of the list at @context. */
static int add_device(struct attrs reply, void *context)
{
	uint64_t index = attrs_number_or(reply, RDMA_NLDEV_ATTR_DEV_INDEX, UINT64_MAX);
	struct device **list = context, *device;

	if (index > UINT32_MAX || !attrs_string(reply, RDMA_NLDEV_ATTR_DEV_NAME))
		return 0;
	device = xcalloc(1, sizeof(*device) + reply.length);
	reply.data = memcpy(device + 1, reply.data, reply.length);
	*device = (struct device){
		.next = *list,
		.index = index,
		.port_count =
			MIN(attrs_number_or(reply, RDMA_NLDEV_ATTR_PORT_INDEX, 0), PORT_COUNT_MAX),
		.name = attrs_string(reply, RDMA_NLDEV_ATTR_DEV_NAME),
		.ext_caps = keyed_find(reply, RDMA_EXT_KEY_CAPS, false).number,
		.attrs = reply,
	};
	*list = device;
	snapshot_on_end(forget);
	return 0;
}

static void move_first(struct device **from, struct device **to)
{
	struct device *device = *from;

	*from = device->next;
	device->next = *to;
	*to = device;
}

static struct device **find_confirmed(uint32_t index)
{
	struct device **link = &confirmed;

	while (*link && (*link)->index != index)
		link = &(*link)->next;
	return link;
}

int device_read_list(struct netns *netns, struct device **first)
{
	struct device *reversed = NULL;
	struct nldev_request request;
	int err;

	nldev_prepare(&request, RDMA_NLDEV_CMD_GET, NULL, 0);
	request.netns = netns;
	err = nldev_dump(&request.header, add_device, &reversed);
	while (reversed) {
		reversed->netns = netns;
		reversed->netns_name = netns ? netns->name : NULL;
		/* The dump resumes by position, so a new device can also make it repeat one. */
		if (err || (*first && (*first)->index == reversed->index))
			free_first(&reversed);
		else
			move_first(&reversed, first);
	}
	return err;
}

static int reload(void)
{
	int err;

	device_free_list(&devices);
	err = device_read_list(NULL, &devices);
	for (struct device **link = &devices; *link; link = &(*link)->next) {
		struct device **in_use = find_confirmed((*link)->index);

		if (*in_use) {
			free_first(link);
			move_first(in_use, link);
		}
	}
	snapshot_on_end(forget);
	devices_are_fresh = !err;
	return err;
}

int device_list(const struct device **first)
{
	int err = devices_are_fresh ? 0 : reload();

	*first = devices;
	return err;
}

static const struct device *named(const struct device *first, const char *name)
{
	for_each_device(device, first)
		if (streq(device->name, name))
			return device;
	return NULL;
}

/* A batch names a device on every line. Asking if it still has that name beats listing them all. */
static const struct device *confirm_from_last_snapshot(const char *name)
{
	const struct device *known = devices_are_fresh ? NULL : named(devices, name);
	struct nldev_request request;

	if (known && !*find_confirmed(known->index))
		nldev_get(nldev_prepare(&request, RDMA_NLDEV_CMD_GET, known, 0), add_device,
			  &confirmed);
	return named(confirmed, name);
}

void device_pretend(bool on)
{
	pretending = on;
}

int device_find(const char *name, const struct device **device)
{
	static const struct device stand_in = { .name = "DEV", .port_count = PORT_COUNT_MAX };
	struct suggestions suggestions = { .typed = name };
	const struct device *first;
	int err;

	*device = pretending ? &stand_in : confirm_from_last_snapshot(name);
	if (*device)
		return 0;
	err = device_list(&first);
	if (err)
		return err;
	*device = named(first, name);
	if (*device)
		return 0;

	error_set("Wrong device name - %s", name);
	if (!first)
		error_add("There is no RDMA device here. 'rdma link add' makes a soft one.");
	for_each_device(other, first)
		suggest_offer(&suggestions, other->name);
	return suggest_hint(&suggestions, -ENODEV);
}

bool device_is_gone(const struct device *device)
{
	char *message = error_save();
	struct nldev_request request;
	int err = nldev_get(nldev_prepare(&request, RDMA_NLDEV_CMD_GET, device, 0), NULL, NULL);

	error_restore(message);
	return err == -EINVAL;
}

static void ask_about_verbs_node(const struct device *device, nldev_handler handler, void *context)
{
	struct nldev_request request;

	nldev_prepare(&request, RDMA_NLDEV_CMD_GET_CHARDEV, device, 0);
	mnl_attr_put_strz(&request.header, RDMA_NLDEV_ATTR_CHARDEV_TYPE, "uverbs");
	nldev_get(&request.header, handler, context);
}

static int take_driver(struct attrs reply, void *driver)
{
	*(enum rdma_driver_id *)driver =
		attrs_number_or(reply, RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID, RDMA_DRIVER_UNKNOWN);
	return 0;
}

enum rdma_driver_id device_driver(const struct device *device)
{
	enum rdma_driver_id driver = RDMA_DRIVER_UNKNOWN;

	ask_about_verbs_node(device, take_driver, &driver);
	return driver;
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

struct recipient {
	const struct device *device;
	record_handler handler;
	void *context;
};

static int hand_over(struct attrs reply, void *context)
{
	const struct recipient *recipient = context;
	struct record record = { .device = recipient->device };

	record_set_attrs(&record, reply);
	return recipient->handler(&record, recipient->context);
}

int device_get_record(const struct device *device, struct nlmsghdr *request, record_handler handler,
		      void *context)
{
	return nldev_get(request, hand_over, &(struct recipient){ device, handler, context });
}

int device_query(const struct device *device, uint32_t port, unsigned int command,
		 record_handler handler, void *context)
{
	struct nldev_request request;

	return device_get_record(device, nldev_prepare(&request, command, device, port), handler,
				 context);
}
