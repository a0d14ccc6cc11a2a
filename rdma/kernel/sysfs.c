// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <unistd.h>

#include "base/number.h"
#include "kernel/netns.h"

static struct buffer scratch;

/* Devices and network interfaces show only in the sysfs of their own network namespace. */
static char *class_path(const struct device *device, const char *class, const char *member)
{
	if (device->netns)
		return xasprintf("/proc/self/fd/%d/class/%s/%s", netns_sysfs(device->netns), class,
				 member);
	return xasprintf("/sys/class/%s/%s", class, member);
}

char *sysfs_path(const struct device *device, uint32_t port, const char *name)
{
	AUTO_FREE char *directory = class_path(device, "infiniband", device->name);

	if (port)
		return xasprintf("%s/ports/%u/%s", directory, port, name);
	return xasprintf("%s/%s", directory, name);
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

/* The same for a file of a network interface. */
static const char *read_netdev_text(const struct device *device, const char *netdev,
				    const char *name)
{
	AUTO_FREE char *directory = class_path(device, "net", netdev);
	AUTO_FREE char *path = xasprintf("%s/%s", directory, name);

	return file_read(AT_FDCWD, path, &scratch) ? "" : scratch.data;
}

/* The file holds Mbit/s, or -1, and cannot be read while the interface is down. */
static struct value netdev_rate(const struct device *device, const char *netdev)
{
	struct value rate = parse_number(read_netdev_text(device, netdev, "speed"));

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
		return netdev_rate(port->device, netdev);
	return infiniband_rate(port->device, record_port(port));
}

/* The last name in the path that one of the device's symbolic links leads to. */
static char *link_target(const struct device *device, const char *name)
{
	AUTO_FREE char *path = sysfs_path(device, 0, name);
	char target[PATH_MAX] = "";

	return readlink(path, target, sizeof(target) - 1) > 0 ? xstrdup(basename(target)) : NULL;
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

/* mlx5 in switchdev mode has a port for each vport. The first is the uplink. */
bool sysfs_is_representor(const struct device *device, uint32_t port)
{
	AUTO_FREE char *first_gid = sysfs_path(device, port, "gids/0");

	return port > 1 && streq(sysfs_link_layer(device, port) ?: "", LINK_LAYER_ETHERNET) &&
	       access(first_gid, F_OK) != 0;
}

void sysfs_each_counter(const struct device *device, uint32_t port, const char *kind,
			void (*visit)(int directory, const char *name, void *context),
			void *context)
{
	AUTO_FREE char *path = sysfs_path(device, port, kind);
	DIR *directory = opendir(path);
	const struct dirent *file;

	if (!directory)
		return;
	while ((file = readdir(directory)))
		if (file->d_name[0] != '.' && !streq(file->d_name, "lifespan"))
			visit(dirfd(directory), file->d_name, context);
	closedir(directory);
}

int sysfs_read_counter(int directory, const char *name, uint64_t *count)
{
	if (file_read(directory, name, &scratch))
		return -EIO;
	if (starts_with(scratch.data, "N/A"))
		return -ENOENT;
	return number_parse(scratch.data, count) ? 0 : -EIO;
}

char *sysfs_state_of_speedless_netdev(const struct device *device, const char *netdev)
{
	const char *state;

	if (netdev_rate(device, netdev).present)
		return NULL;
	state = read_netdev_text(device, netdev, "operstate");
	return *state ? xstrdup(state) : NULL;
}

void sysfs_each_verbs_node(void (*visit)(const char *node, const char *device_name, void *context),
			   void *context)
{
	glob_t nodes;

	if (glob("/sys/class/infiniband_verbs/uverbs*", 0, NULL, &nodes))
		return;
	for (size_t i = 0; i < nodes.gl_pathc; i++) {
		AUTO_FREE char *path = xasprintf("%s/ibdev", nodes.gl_pathv[i]);

		if (!file_read(AT_FDCWD, path, &scratch))
			visit(basename(nodes.gl_pathv[i]), scratch.data, context);
	}
	globfree(&nodes);
}

struct node_search {
	const struct device *device;
	char *node;
	unsigned int matches;
};

static void match_node(const char *node, const char *device_name, void *context)
{
	struct node_search *search = context;

	if (streq(device_name, search->device->name) && !search->matches++)
		search->node = xstrdup(node);
}

/* Asking nldev would load ib_uverbs, so it is asked only where two devices have the name. */
char *sysfs_verbs_node(const struct device *device)
{
	struct node_search search = { .device = device };

	sysfs_each_verbs_node(match_node, &search);
	if (search.matches < 2)
		return search.node;
	free(search.node);
	return device_verbs_node(device);
}
