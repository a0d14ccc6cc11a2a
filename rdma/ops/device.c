// SPDX-License-Identifier: GPL-2.0-only
#include "ops/device.h"

#include "base/error.h"
#include "kernel/nldev.h"

static int set_system(struct host *host, unsigned int attr, bool is_on)
{
	struct nldev_request request;

	nldev_prepare_global(&request, RDMA_NLDEV_CMD_SYS_SET, host);
	mnl_attr_put_u8(&request.header, attr, is_on);
	return nldev_set(&request, NULL, NULL);
}

int system_set_netns_mode(struct host *host, bool is_shared)
{
	int err = set_system(host, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, is_shared);

	if (err == -EBUSY)
		return hint(err,
			    "Other network namespaces exist; 'ip netns' and 'lsns -t net' on the host list them. Remove them, or boot with ib_core.netns_mode=%d.",
			    is_shared);
	return err;
}

int system_set_privileged_qkey(struct host *host, bool is_on)
{
	int err = set_system(host, RDMA_NLDEV_SYS_ATTR_PRIVILEGED_QKEY_MODE, is_on);

	if (err == -EINVAL)
		return hint(err,
			    "This kernel has no privileged-qkey setting; it came with Linux 6.7.");
	return err;
}

int device_rename(const struct device *device, const char *name)
{
	struct nldev_request request;
	int err;

	nldev_prepare(&request, RDMA_NLDEV_CMD_SET, device, 0);
	mnl_attr_put_strz(&request.header, RDMA_NLDEV_ATTR_DEV_NAME, name);
	err = nldev_set(&request, NULL, NULL);
	if (err == -EEXIST)
		return hint(err,
			    "Another device has the name '%s', perhaps in another network namespace.",
			    name);
	return err;
}

int device_set_moderation(const struct device *device, bool is_on)
{
	struct nldev_request request;

	nldev_prepare(&request, RDMA_NLDEV_CMD_SET, device, 0);
	mnl_attr_put_u8(&request.header, RDMA_NLDEV_ATTR_DEV_DIM, is_on);
	return nldev_set(&request, NULL, NULL);
}

int subdevice_add(const struct device *parent, const char *name)
{
	struct nldev_request request;
	int err;

	/* When a namespace ends, the kernel moves its devices back to the host. */
	if (!netns_is_initial(parent->host) && !netns_mode_is_shared(parent->host))
		return hint(fail("With a sub-device, %s would hang the kernel for good when this network namespace ends.",
				 parent->name),
			    "Add sub-devices only to the devices of the host's namespace.");
	nldev_prepare(&request, RDMA_NLDEV_CMD_NEWDEV, parent, 0);
	mnl_attr_put_strz(&request.header, RDMA_NLDEV_ATTR_DEV_NAME, name);
	mnl_attr_put_u8(&request.header, RDMA_NLDEV_ATTR_DEV_TYPE, RDMA_DEVICE_TYPE_SMI);
	err = nldev_set(&request, NULL, NULL);
	switch (-err) {
	case EINVAL:
		return hint(err, "This kernel has no sub-devices; they came with Linux 6.11.");
	case EOPNOTSUPP:
		return hint(err,
			    "%s cannot have sub-devices; they are for multi-plane InfiniBand adapters.",
			    parent->name);
	case EEXIST:
		return hint(err, "%s has a sub-device of this type already; see 'rdma dev'.",
			    parent->name);
	case ENFILE:
		return hint(err, "Another device has the name '%s'; choose a new one.", name);
	default:
		return err;
	}
}

int subdevice_delete(const struct device *device)
{
	struct nldev_request request;
	int err = nldev_set(nldev_prepare(&request, RDMA_NLDEV_CMD_DELDEV, device, 0), NULL, NULL);

	if (err == -EOPNOTSUPP || err == -EINVAL)
		return hint(err,
			    "%s is not a sub-device. 'rdma link delete' removes a soft device.",
			    device->name);
	return err;
}
