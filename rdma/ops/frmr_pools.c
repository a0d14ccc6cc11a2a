// SPDX-License-Identifier: GPL-2.0-only
/* Tuning the kernel's pools of fast-registration MRs. */
#include "base/error.h"
#include "kernel/nldev.h"
#include "ops/device.h"

const struct frmr_key_part frmr_key_parts[] = {
	{ RDMA_NLDEV_ATTR_FRMR_POOL_KEY_VENDOR_KEY, UINT64_MAX },
	{ RDMA_NLDEV_ATTR_FRMR_POOL_KEY_NUM_DMA_BLOCKS, UINT64_MAX },
	{ RDMA_NLDEV_ATTR_FRMR_POOL_KEY_ACCESS_FLAGS, UINT32_MAX },
	{ RDMA_NLDEV_ATTR_FRMR_POOL_KEY_ATS, 1 },
};

static int send_request(struct nldev_request *request)
{
	int err = nldev_set(request, NULL, NULL);

	return err == -EINVAL ?
		       hint(err, "This needs a kernel and a driver that have FRMR pools.") :
		       err;
}

int frmr_pools_set_aging(const struct device *device, uint32_t seconds)
{
	struct nldev_request request;

	nldev_prepare(&request, RDMA_NLDEV_CMD_FRMR_POOLS_SET, device, 0);
	mnl_attr_put_u32(&request.header, RDMA_NLDEV_ATTR_FRMR_POOLS_AGING_PERIOD, seconds);
	return send_request(&request);
}

int frmr_pool_pin(const struct device *device, const uint64_t key[FRMR_KEY_PARTS], uint32_t handles)
{
	struct nldev_request request;
	struct nlmsghdr *header =
		&nldev_prepare(&request, RDMA_NLDEV_CMD_FRMR_POOLS_SET, device, 0)->header;
	struct nlattr *nest;

	mnl_attr_put_u32(header, RDMA_NLDEV_ATTR_FRMR_POOL_PINNED_HANDLES, handles);
	nest = mnl_attr_nest_start(header, RDMA_NLDEV_ATTR_FRMR_POOL_KEY);
	for (size_t i = 0; i < FRMR_KEY_PARTS; i++) {
		if (frmr_key_parts[i].max > UINT32_MAX)
			mnl_attr_put_u64(header, frmr_key_parts[i].attr, key[i]);
		else if (frmr_key_parts[i].max > UINT8_MAX)
			mnl_attr_put_u32(header, frmr_key_parts[i].attr, key[i]);
		else
			mnl_attr_put_u8(header, frmr_key_parts[i].attr, key[i]);
	}
	mnl_attr_nest_end(header, nest);
	return send_request(&request);
}
