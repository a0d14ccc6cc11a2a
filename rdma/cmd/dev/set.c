// SPDX-License-Identifier: GPL-2.0-only
/* rdma dev set */
#include <fcntl.h>
#include <limits.h>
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

static int move_to_namespace(struct nlmsghdr *message, const struct device *device,
			     const char *name)
{
	int fd = open_namespace(name), err;

	if (fd < 0)
		return fd;
	mnl_attr_put_u32(message, RDMA_NLDEV_NET_NS_FD, fd);
	err = nldev_set(message, NULL, NULL);
	close(fd);

	if (err == -EOPNOTSUPP && system_setting(RDMA_NLDEV_SYS_ATTR_NETNS_MODE))
		return hint(err,
			    "All network namespaces share the devices; first run 'rdma system set netns exclusive'.");
	if (err == -EOPNOTSUPP)
		return hint(err, "The driver of %s cannot change network namespace.", device->name);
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
