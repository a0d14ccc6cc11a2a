// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/sysfs.h"

#include <dirent.h>
#include <glob.h>
#include <unistd.h>

#include "base/number.h"

#define DEVICES "/sys/class/infiniband"

static struct buffer scratch;

char *sysfs_path(const struct device *device, uint32_t port, const char *name)
{
	if (port)
		return xasprintf(DEVICES "/%s/ports/%u/%s", device->name, port, name);
	return xasprintf(DEVICES "/%s/%s", device->name, name);
}

/* Valid until the next call; empty if the file cannot be read. */
static const char *read_text(const struct device *device, uint32_t port, const char *name)
{
	AUTO_FREE char *path = sysfs_path(device, port, name);

	return file_read(AT_FDCWD, path, &scratch) ? "" : scratch.data;
}

static struct value parse_number(const char *text)
{
	uint64_t number;

	return number_parse(text, &number) ? number_value(number) : (struct value){};
}

const char *sysfs_link_layer(const struct device *device, uint32_t port)
{
	const char *text = read_text(device, port, "link_layer");

	if (streq(text, LINK_LAYER_INFINIBAND))
		return LINK_LAYER_INFINIBAND;
	return streq(text, LINK_LAYER_ETHERNET) ? LINK_LAYER_ETHERNET : NULL;
}

/* The file holds Mbit/s, or -1, and cannot be read while the interface is down. */
static struct value netdev_rate(const char *netdev)
{
	AUTO_FREE char *path = xasprintf("/sys/class/net/%s/speed", netdev);
	struct value rate = parse_number(file_read(AT_FDCWD, path, &scratch) ? "" : scratch.data);

	rate.number *= 1000000;
	return rate;
}

/* "2.5 Gb/sec (1X SDR)" */
static struct value infiniband_rate(const struct device *device, uint32_t port)
{
	char *unit;
	double gigabits = strtod(read_text(device, port, "rate"), &unit);

	if (gigabits <= 0 || !starts_with(unit, " Gb/sec"))
		return (struct value){};
	return number_value((uint64_t)(gigabits * 1e9));
}

/* Most Ethernet drivers round their speed to an InfiniBand one, and guess if there is none. */
struct value sysfs_port_rate(const struct record *port)
{
	const char *netdev = attr_string(record_attr(port, RDMA_NLDEV_ATTR_NDEV_NAME));
	const char *link_layer = sysfs_link_layer(port->device, record_port(port));

	if (netdev && streq(link_layer ?: "", LINK_LAYER_ETHERNET))
		return netdev_rate(netdev);
	return infiniband_rate(port->device, record_port(port));
}

/* The last name in the path that one of the device's symbolic links leads to. */
static char *link_target(const struct device *device, const char *name)
{
	AUTO_FREE char *path = sysfs_path(device, 0, name);
	AUTO_FREE char *target = realpath(path, NULL);

	return target ? xstrdup(basename(target)) : NULL;
}

char *sysfs_pci_address(const struct device *device)
{
	AUTO_FREE char *bus = link_target(device, "device/subsystem");

	return bus && streq(bus, "pci") ? link_target(device, "device") : NULL;
}

/* The file holds -1 for none. */
struct value sysfs_numa_node(const struct device *device)
{
	return parse_number(read_text(device, 0, "device/numa_node"));
}

void sysfs_port_counters(const struct device *device, uint32_t port, const char *kind,
			 void (*visit)(const char *name, struct value value, void *context),
			 void *context)
{
	AUTO_FREE char *path = sysfs_path(device, port, kind);
	DIR *folder = opendir(path);
	const struct dirent *file;

	if (!folder)
		return;
	while ((file = readdir(folder))) {
		if (file->d_name[0] == '.' || streq(file->d_name, "lifespan"))
			continue;
		if (file_read(dirfd(folder), file->d_name, &scratch))
			visit(file->d_name, (struct value){}, context);
		else if (!starts_with(scratch.data, "N/A"))
			visit(file->d_name, parse_number(scratch.data), context);
	}
	closedir(folder);
}

char *sysfs_state_of_speedless_netdev(const char *netdev)
{
	AUTO_FREE char *state = xasprintf("/sys/class/net/%s/operstate", netdev);

	if (netdev_rate(netdev).present)
		return NULL;
	return file_read(AT_FDCWD, state, &scratch) ? NULL : xstrdup(scratch.data);
}

/* Asking nldev instead would load ib_uverbs. */
char *sysfs_verbs_node(const struct device *device)
{
	char *name = NULL;
	glob_t nodes;

	if (glob("/sys/class/infiniband_verbs/uverbs*", 0, NULL, &nodes))
		return NULL;
	for (size_t i = 0; i < nodes.gl_pathc && !name; i++) {
		AUTO_FREE char *path = xasprintf("%s/ibdev", nodes.gl_pathv[i]);

		if (!file_read(AT_FDCWD, path, &scratch) && streq(scratch.data, device->name))
			name = xstrdup(basename(nodes.gl_pathv[i]));
	}
	globfree(&nodes);
	return name;
}
