// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/gid.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netpacket/packet.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "kernel/nldev.h"
#include "kernel/sysfs.h"

struct table {
	int folder;
	bool is_infiniband, is_iwarp, is_roce; /* EFA is none of these */
	struct buffer gid, type, netdev;
};

static int read_slot_file(const struct table *table, const char *kind, uint32_t index,
			  struct buffer *text)
{
	char path[sizeof("gid_attrs/types/4294967295")];

	snprintf(path, sizeof(path), "%s/%u", kind, index);
	return file_read(table->folder, path, text);
}

/* An empty slot is all zeroes or, with some drivers, a subnet prefix alone. */
static bool is_empty(const struct table *table, const struct in6_addr *gid)
{
	if (gid->s6_addr32[2] || gid->s6_addr32[3])
		return false;
	if (IN6_IS_ADDR_UNSPECIFIED(gid) || table->is_infiniband)
		return true;
	return !table->is_iwarp && IN6_IS_ADDR_LINKLOCAL(gid);
}

static struct value read_type(struct table *table, uint32_t index)
{
	if (table->is_infiniband || table->is_iwarp)
		return number_value(table->is_iwarp ? GID_IWARP : GID_IB);
	if (!table->is_roce || read_slot_file(table, "gid_attrs/types", index, &table->type))
		return (struct value){};
	return number_value(streq(table->type.data, "RoCE v2") ? GID_ROCE_V2 : GID_ROCE_V1);
}

/* 1 for a filled slot, 0 for one that is empty or unreadable, -ENOENT past the last. */
static int read_slot(struct table *table, struct gid *gid)
{
	int err = read_slot_file(table, "gids", gid->index, &table->gid);

	if (err)
		return err == -ENOENT ? err : 0;
	if (inet_pton(AF_INET6, table->gid.data, &gid->raw) != 1 || is_empty(table, &gid->raw))
		return 0;
	gid->text = table->gid.data;
	gid->type = read_type(table, gid->index);
	gid->is_address = table->is_roce;
	err = read_slot_file(table, "gid_attrs/ndevs", gid->index, &table->netdev);
	gid->netdev = err || !table->netdev.length ? NULL : table->netdev.data;
	return 1;
}

int gid_list(const struct device *device, uint32_t port, record_handler handler, void *context)
{
	AUTO_FREE char *path = sysfs_path(device, port, "");
	const char *link_layer = sysfs_link_layer(device, port) ?: "";
	bool is_iwarp =
		streq(attrs_string(device->attrs, RDMA_NLDEV_ATTR_DEV_PROTOCOL) ?: "", "iw");
	struct table table = {
		.is_infiniband = streq(link_layer, LINK_LAYER_INFINIBAND),
		.is_iwarp = is_iwarp,
		.is_roce = streq(link_layer, LINK_LAYER_ETHERNET) && !is_iwarp,
	};
	struct gid gid = { .port = port };
	const struct record record = { .device = device, .data = &gid };
	int filled, err = 0;

	table.folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (table.folder < 0)
		return hint(fail_errno(-errno, "Cannot read the GIDs in %s", path),
			    "Mount the sysfs of this network namespace on /sys.");
	for (; !err && (filled = read_slot(&table, &gid)) >= 0; gid.index++)
		if (filled)
			err = handler(&record, context);
	close(table.folder);
	buffer_free(&table.gid);
	buffer_free(&table.type);
	buffer_free(&table.netdev);
	return err;
}

bool gid_is_link_local(const struct gid *gid)
{
	const uint8_t *ipv4 = &gid->raw.s6_addr[12];

	if (!gid->is_address)
		return false;
	if (IN6_IS_ADDR_V4MAPPED(&gid->raw))
		return ipv4[0] == 169 && ipv4[1] == 254;
	return IN6_IS_ADDR_LINKLOCAL(&gid->raw);
}

/* An interface has a GID for each IP address, and a default one that is made from its MAC. */
static bool comes_from(const struct in6_addr *gid, const struct sockaddr *address)
{
	const uint8_t *bytes = gid->s6_addr, *mac;

	switch (address->sa_family) {
	case AF_INET:
		return IN6_IS_ADDR_V4MAPPED(gid) &&
		       gid->s6_addr32[3] == ((const struct sockaddr_in *)address)->sin_addr.s_addr;
	case AF_INET6:
		return IN6_ARE_ADDR_EQUAL(gid, &((const struct sockaddr_in6 *)address)->sin6_addr);
	case AF_PACKET:
		mac = ((const struct sockaddr_ll *)address)->sll_addr;
		return IN6_IS_ADDR_LINKLOCAL(gid) && (bytes[8] | 2) == (mac[0] | 2) &&
		       !memcmp(bytes + 9, mac + 1, 2) && !memcmp(bytes + 13, mac + 3, 3);
	default:
		return false;
	}
}

/* The name alone proves nothing: every pod calls its interface net1. */
bool gid_is_foreign(const struct gid *gid, const struct ifaddrs *interfaces)
{
	if (!gid->is_address || !gid->netdev)
		return false;
	for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) {
		/* An IPv4 address may have a label, such as eth0:1, in place of the name. */
		bool has_name = streq(each->ifa_name, gid->netdev) ||
				(starts_with(each->ifa_name, gid->netdev) &&
				 each->ifa_name[strlen(gid->netdev)] == ':');

		if (has_name && each->ifa_addr && comes_from(&gid->raw, each->ifa_addr))
			return false;
	}
	return true;
}
