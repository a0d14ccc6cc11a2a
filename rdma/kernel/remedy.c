// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/remedy.h"

#include <fnmatch.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/error.h"
#include "kernel/counters.h"
#include "kernel/sysfs.h"
#include "uapi/rdma/nldev_numbers.h"

/* The releases that kernel-patches/scripts builds for. */
#define SERIES_RELEASES "6.12.*+deb12-amd64"
/* MLNX_OFED and DOCA-OFED load this, with an ib_core that ours cannot replace. */
#define VENDOR_STACK "/sys/module/mlx_compat"

static bool series_fits(void)
{
	struct utsname host;

	return !uname(&host) && !fnmatch(SERIES_RELEASES, host.release, 0) &&
	       access(VENDOR_STACK, F_OK);
}

static enum rdma_driver_id driver_of(const struct device *device)
{
	char *message = error_save();
	enum rdma_driver_id driver = device ? device_driver(device) : RDMA_DRIVER_UNKNOWN;

	error_restore(message);
	return driver;
}

static bool has_qp_counters(const struct device *device)
{
	char *message = error_save();
	bool has = device && counters_can_bind(device);

	error_restore(message);
	return has;
}

static bool has_file(const struct device *device, const char *file)
{
	AUTO_FREE char *path = sysfs_path(device, 0, file);

	return !access(path, F_OK);
}

/* A function's rate is set through the PF's Ethernet interface, so InfiniBand has none. */
static const char *adapter_cap(const struct device *device)
{
	const char *protocol = attrs_string(device->attrs, RDMA_NLDEV_ATTR_DEV_PROTOCOL);

	if (!protocol || !streq(protocol, "roce"))
		return NULL;
	if (has_file(device, "device/physfn"))
		return "The adapter can cap this whole virtual function: on the host, 'ip link set PF vf N max_tx_rate MBITS', or in switchdev mode 'devlink port function rate set'.";
	if (has_file(device, "device/sriov_totalvfs"))
		return "The adapter can cap a virtual function: give the job one, and run 'ip link set PF vf N max_tx_rate MBITS', or in switchdev mode 'devlink port function rate set'.";
	return NULL;
}

static const char *pacing_instead(const struct device *device, enum rdma_driver_id driver)
{
	if (driver == RDMA_DRIVER_RXE || driver == RDMA_DRIVER_SIW)
		return "tc can shape all that a soft device sends through its network interface.";
	return (device ? adapter_cap(device) : NULL) ?:
		       "rdma-tool cannot cap a job's traffic on this adapter, with any kernel.";
}

const char *remedy_for(enum feature feature, const struct device *device)
{
	enum rdma_driver_id driver = driver_of(device);
	bool modules_fit = series_fits() && !(device && device->ext_caps);
	bool modules_serve_driver = modules_fit && driver == RDMA_DRIVER_RXE;

	switch (feature) {
	case FEATURE_LISTINGS:
		return modules_fit ?
			       "The rdma-tool kernel modules make listings fast, exact and whole." :
			       NULL;
	case FEATURE_QP_COUNTERS:
		if (modules_serve_driver)
			return "The rdma-tool kernel modules give soft RoCE QP counters.";
		return "'rdma usage --interval 1' shows the packets of each job without QP counters.";
	case FEATURE_COUNTER_SETS:
		if (modules_serve_driver)
			return "The rdma-tool kernel modules give soft RoCE counter sets.";
		if (has_qp_counters(device))
			return "'rdma statistic qp bind' makes a counter that lasts while it has QPs.";
		return NULL;
	case FEATURE_PACING:
		if (modules_serve_driver)
			return "The rdma-tool kernel modules give soft RoCE rate caps.";
		return pacing_instead(device, driver);
	case FEATURE_CGROUP_KINDS:
		if (series_fits())
			return "A kernel built with the whole rdma-tool series limits each kind of object, and memory.";
		return NULL;
	}
	return NULL;
}

int remedy_hint(int err, enum feature feature, const struct device *device)
{
	const char *remedy = remedy_for(feature, device);

	return remedy ? hint(err, "%s", remedy) : err;
}
