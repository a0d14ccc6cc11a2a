// SPDX-License-Identifier: GPL-2.0-only
/* rdma dev set */
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/number.h"
#include "cmd/dev/dev.h"
#include "kernel/nldev.h"
#include "kernel/system.h"

enum {
	SET_DEVICE,
	SET_NAME,
	SET_NETNS,
	SET_MODERATION
};

/* A name in /var/run/netns, a path, or a process. */
static int open_namespace(const char *name)
{
	AUTO_FREE char *named = xasprintf("%s%s", strchr(name, '/') ? "" : "/var/run/netns/", name);
	uint64_t pid;
	bool may_be_pid = number_parse(name, &pid);
	int fd = open(named, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0 && errno == ENOENT && may_be_pid) {
		AUTO_FREE char *of_process = xasprintf("/proc/%s/ns/net", name);

		fd = open(of_process, O_RDONLY | O_CLOEXEC);
	}
	return fd >= 0 ? fd : fail_errno(-errno, "Cannot open network namespace \"%s\"", name);
}

static bool is_own_namespace(int fd)
{
	struct stat own, other;

	return !stat("/proc/self/ns/net", &own) && !fstat(fd, &other) &&
	       own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

static const char *parent_name(const struct device *device)
{
	return attrs_string(device->attrs, RDMA_NLDEV_ATTR_PARENT_NAME);
}

/* A sub-device gives only its parent's name, and each namespace may have a device of that name. */
static bool is_child(const struct device *child, const struct device *device,
		     const struct device_array *devices)
{
	if (!streq(parent_name(child) ?: "", device->name))
		return false;
	vec_for_each(other, devices)
		if ((*other)->netns == child->netns && streq((*other)->name, device->name))
			return (*other)->index == device->index;
	return true;
}

/*
 * A sub-device holds a reference to its parent. To move a device the kernel disables it and then
 * waits, unkillably, for its last reference. A sub-device that has left hides that danger.
 */
static int check_family(const struct device *device)
{
	const struct device_array *devices;
	int err = device_list_everywhere(&devices);

	if (err)
		return err;
	vec_for_each(each, devices) {
		const struct device *other = *each;

		if (is_child(other, device, devices)) {
			error_set("%s has the sub-device %s, so the kernel would disable it and then hang for good.",
				  device->name, other->name);
			return hint(-EDEADLK, "First run 'rdma dev delete %s'%s%s.", other->name,
				    other->netns ? " in the network namespace " : "",
				    other->netns_name ?: "");
		}
		if (!other->netns && is_child(device, other, devices)) {
			error_set("%s is a sub-device, and must stay with %s: the kernel would hang for good if that were moved later.",
				  device->name, other->name);
			return hint(-EDEADLK,
				    "Leave it here, or remove it with 'rdma dev delete %s'.",
				    device->name);
		}
	}
	return 0;
}

static int move_through(struct nlmsghdr *message, const struct device *device, int fd)
{
	/* In shared mode the kernel refuses every move. */
	if (!system_setting(RDMA_NLDEV_SYS_ATTR_NETNS_MODE)) {
		int err;

		/* Older kernels would take the device from its users, only to put it back. */
		if (is_own_namespace(fd))
			return 0;
		err = check_family(device);
		if (err)
			return err;
	}
	mnl_attr_put_u32(message, RDMA_NLDEV_NET_NS_FD, fd);
	return nldev_set(message, NULL, NULL);
}

static int move_to_namespace(struct nlmsghdr *message, const struct device *device,
			     const char *name)
{
	int fd = open_namespace(name), err;

	if (fd < 0)
		return fd;
	err = move_through(message, device, fd);
	close(fd);

	if (err == -EOPNOTSUPP && system_setting(RDMA_NLDEV_SYS_ATTR_NETNS_MODE))
		return hint(err,
			    "All network namespaces share the devices; run 'rdma system set netns exclusive' before any other namespace is made.");
	if (err == -EOPNOTSUPP)
		return hint(err, "The driver of %s cannot change network namespace.", device->name);
	if (err == -EEXIST)
		return hint(err,
			    "That namespace has a device named %s already; rename one of them.",
			    device->name);
	if (err == -EINVAL)
		return hint(err, "'%s' is not a network namespace; see 'ip netns list'.", name);
	return err;
}

static int run_set(struct request *request)
{
	const struct arg *args = request->args;
	const struct device *device = args[SET_DEVICE].link.device;
	struct nldev_request message;
	struct nlmsghdr *header = nldev_prepare(&message, RDMA_NLDEV_CMD_SET, device, 0);
	int err;

	if (args[SET_NETNS].given)
		return move_to_namespace(header, device, args[SET_NETNS].word);
	if (args[SET_NAME].given)
		mnl_attr_put_strz(header, RDMA_NLDEV_ATTR_DEV_NAME, args[SET_NAME].word);
	else
		mnl_attr_put_u8(header, RDMA_NLDEV_ATTR_DEV_DIM, args[SET_MODERATION].number);
	err = nldev_set(header, NULL, NULL);
	if (err == -EEXIST)
		return hint(err,
			    "Another device has the name '%s', perhaps in another network namespace.",
			    args[SET_NAME].word);
	return err;
}

static const struct arg_kind arg_namespace = { "nsname|PATH|PID", arg_parse_name, .max = PATH_MAX };

static const struct param set_params[] = {
	[SET_DEVICE] = { NULL, &arg_device, "the device to change", PARAM_REQUIRED },
	[SET_NAME] = { "name", &arg_new_device_name, "its new name", PARAM_ONE_OF },
	[SET_NETNS] = { "netns", &arg_namespace, "the network namespace to move it to",
			PARAM_ONE_OF },
	[SET_MODERATION] = { "adaptive-moderation", &arg_on_off,
			     "whether kernel CQs tune their interrupt rate", PARAM_ONE_OF },
	{},
};

const struct command dev_set = {
	.help = "rename, move or tune a device",
	.run = run_set,
	.params = set_params,
	.help_if_bare = true,
};
