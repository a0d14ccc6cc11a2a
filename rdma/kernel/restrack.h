/* SPDX-License-Identifier: GPL-2.0-only */
/* The one dump loop: the objects of one kind that the kernel tracks for a device. */
#ifndef RDMA_KERNEL_RESTRACK_H
#define RDMA_KERNEL_RESTRACK_H

#include "kernel/device.h"
#include "kernel/kinds.h"

/* From enum ib_qp_type, which is not in the UAPI. */
#define QP_TYPE_GSI 1
#define QP_TYPE_RC 2
#define QP_TYPE_UC 3
#define QP_TYPE_UD 4
#define QP_TYPE_RAW_PACKET 8
#define QP_TYPE_XRC_INI 9
#define QP_TYPE_DRIVER 255

/* From enum ib_qp_state. The states from QP_SQE on are errors. */
#define QP_RESET 0
#define QP_RTR 2
#define QP_RTS 3
#define QP_SQD 4
#define QP_SQE 5

struct restrack_query {
	const struct kind_info *kind;
	struct selection link; /* must have a device */
	bool driver_details;   /* also the driver's own QPs */
	bool driver_fields; /* are wanted, so the rows of SRQs must be nldev's if there are any */
	bool raw;	    /* the driver's bytes in place of the fields */
	bool paths;	    /* of QPs, if the kernel can send them; see path.h */
	bool by_port; /* in iproute2's order: no port first, then port by port. Holds rows back. */
	record_handler handler;
	void *context;
};

/*
 * Whether this kernel lists such objects at all: before Linux 5.13, not contexts or SRQs. It costs
 * one request, and leaves no message. For the kinds that "rdma res" has an id for.
 */
bool restrack_is_listed(const struct kind_info *kind, const struct device *device);

/* How many of each kind the device has, without a dump. */
int restrack_summary(const struct device *device, uint64_t counts[KIND_COUNT]);

/* The count in one entry of a summary. Like the listings, it leaves out what rdma-keeper holds. */
struct value restrack_summary_count(const struct device *device, struct attrs entry);

/* Hand over each object once. One that lives through the call is never missed, on any kernel. */
int restrack_list(const struct restrack_query *query);

/* The same for a whole device, with the driver's own QPs. */
#define restrack_list_all(of_kind, on_device, to, with)                                  \
	restrack_list(&(struct restrack_query){ (of_kind), .link.device = (on_device),   \
						.driver_details = true, .handler = (to), \
						.context = (with) })

/* As restrack_list(), but may leave out objects that do not have this id. */
int restrack_list_id(const struct restrack_query *query, uint64_t id);

/* The same for many. It asks for each by itself, so they should be a small part of all. */
int restrack_list_ids(const struct restrack_query *query, const struct ranges *ids);

/*
 * Hand over the object of the selection that shows this id, also where the kernel gives it only in
 * a dump. -ENOENT if there is none. The handler may be NULL.
 */
int restrack_find(const struct restrack_query *query, uint32_t id);

/* Hand over one object. -ENOENT: there is none. -EAGAIN: it is on no port of the selection. */
int restrack_get(const struct restrack_query *query, uint32_t id);

/* Whether the rows of its QPs have the sequence numbers of now. */
static inline bool restrack_follows_psns(enum rdma_driver_id driver)
{
	/* irdma, which has this id, gives back those that the QP was connected with. */
	return driver != RDMA_DRIVER_I40IW;
}

/* The number under which the kernel files the object with these attributes. */
uint64_t restrack_id(const struct kind_info *kind, struct attrs object);

/* The bytes that an MR registers. An implicit on-demand one has the length 2^64 - 1, and none. */
static inline uint64_t restrack_registered_bytes(const struct record *mr)
{
	uint64_t length = record_number_or(mr, RDMA_NLDEV_ATTR_RES_MRLEN, 0);

	return length == UINT64_MAX ? 0 : length;
}

#endif
