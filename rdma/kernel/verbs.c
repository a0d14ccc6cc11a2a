// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/verbs.h"

#include <dlfcn.h>
#include <infiniband/verbs.h>

/* The header hides the function behind a macro that needs it at link time. */
#undef ibv_query_port

static void *library;

#define VERB(name) ((typeof(name) *)dlsym(library, #name))

static struct ibv_context *open_context(const struct device *device)
{
	struct ibv_context *context = NULL;
	struct ibv_device **list;

	/* libibverbs lists only this network namespace, where the name may be another's. */
	if (device->netns)
		return NULL;
	if (!library)
		library = dlopen("libibverbs.so.1", RTLD_LAZY);
	list = library ? VERB(ibv_get_device_list)(NULL) : NULL;
	if (!list)
		return NULL;
	for (struct ibv_device **each = list; *each && !context; each++)
		if (streq((*each)->name, device->name))
			context = VERB(ibv_open_device)(*each);
	VERB(ibv_free_device_list)(list);
	return context;
}

struct device_maxima verbs_device_maxima(const struct device *device)
{
	struct ibv_context *context = open_context(device);
	struct device_maxima maxima = {};
	struct ibv_device_attr attr;

	if (!context)
		return maxima;
	if (!VERB(ibv_query_device)(context, &attr))
		maxima = (struct device_maxima){
			.pd = MAX(attr.max_pd, 0),
			.cq = MAX(attr.max_cq, 0),
			.qp = MAX(attr.max_qp, 0),
			.srq = MAX(attr.max_srq, 0),
			.mr = MAX(attr.max_mr, 0),
		};
	VERB(ibv_close_device)(context);
	return maxima;
}

struct value verbs_port_mtu(const struct device *device, uint32_t port)
{
	struct ibv_context *context = port <= UINT8_MAX ? open_context(device) : NULL;
	struct ibv_port_attr attr = {};
	struct value mtu = {};

	if (!context)
		return mtu;
	if (!VERB(ibv_query_port)(context, port, (struct _compat_ibv_port_attr *)&attr) &&
	    attr.active_mtu >= IBV_MTU_256)
		mtu = number_value(UINT64_C(256) << (attr.active_mtu - IBV_MTU_256));
	VERB(ibv_close_device)(context);
	return mtu;
}
