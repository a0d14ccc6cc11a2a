// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/recording_netlink.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <linux/genetlink.h>

#include "uapi/rdma/nldev_numbers.h"

char *transcript_key(const struct exchange *exchange)
{
	const struct nlmsghdr *request = exchange->request;
	struct attrs attrs = { NLMSG_DATA(request), request->nlmsg_len - NLMSG_HDRLEN };
	struct buffer key = {};

	if (exchange->is_generic) {
		buffer_printf(&key, "rdma_ext %u", ((const struct genlmsghdr *)attrs.data)->cmd);
		attrs = (struct attrs){ attrs.data + GENL_HDRLEN, attrs.length - GENL_HDRLEN };
	} else {
		buffer_printf(&key, "nldev %u", RDMA_NL_GET_OP(request->nlmsg_type));
	}
	if (request->nlmsg_flags & NLM_F_DUMP)
		buffer_printf(&key, " dump %u", exchange->shift);
	if (exchange->netns->inode)
		buffer_printf(&key, " netns %" PRIu64, exchange->netns->inode);
	for_each_attr(attr, attrs) {
		struct attrs payload = attr_payload(attr);

		buffer_printf(&key, " %u=", attr_type(attr));
		for (size_t i = 0; i < payload.length; i++)
			buffer_printf(&key, "%02x", (uint8_t)payload.data[i]);
	}
	return buffer_string(&key);
}

static void blank(const struct nlattr *attr)
{
	((struct nlattr *)attr)->nla_type = RDMA_NLDEV_ATTR_PAD;
	memset((char *)(attr + 1), 0, attr_payload(attr).length);
}

/* A driver's own fields of an MR. cxgb4 gives the two parts of a key as "idx" and "key". */
static void blank_driver_keys(struct attrs nest)
{
	bool is_secret = false;

	for_each_attr(attr, nest) {
		unsigned int type = attr_type(attr);
		const char *name = type == RDMA_NLDEV_ATTR_DRIVER_STRING ? attr_string(attr) : NULL;

		if (is_secret)
			is_secret = type == RDMA_NLDEV_ATTR_DRIVER_PRINT_TYPE ||
				    type == RDMA_NLDEV_ATTR_PAD;
		else if (name && !fnmatch("@(idx|*key*|*stag*)", name, FNM_EXTMATCH | FNM_CASEFOLD))
			is_secret = true;
		else
			continue;
		blank(attr);
	}
}

/* Rows are two nests deep in a dump, and at the top in the reply about one object. */
static void blank_keys(struct attrs attrs, unsigned int depth)
{
	bool is_mr = attrs_find(attrs, RDMA_NLDEV_ATTR_RES_MRLEN);

	for_each_attr(attr, attrs) {
		switch (attr_type(attr)) {
		case RDMA_NLDEV_ATTR_RES_RKEY:
		case RDMA_NLDEV_ATTR_RES_LKEY:
		case RDMA_NLDEV_ATTR_RES_LOCAL_DMA_LKEY:
		case RDMA_NLDEV_ATTR_RES_UNSAFE_GLOBAL_RKEY:
		case RDMA_NLDEV_ATTR_RES_RAW:
			blank(attr);
			break;
		case RDMA_NLDEV_ATTR_DRIVER:
			if (is_mr)
				blank_driver_keys(attr_payload(attr));
			break;
		case RDMA_NLDEV_ATTR_RES_MR:
		case RDMA_NLDEV_ATTR_RES_MR_ENTRY:
		case RDMA_NLDEV_ATTR_RES_PD:
		case RDMA_NLDEV_ATTR_RES_PD_ENTRY:
			if (depth < 2)
				blank_keys(attr_payload(attr), depth + 1);
			break;
		default:
			break;
		}
	}
}

const struct nlmsghdr *transcript_add(struct buffer *transcript, const struct nlmsghdr *message,
				      bool is_generic)
{
	size_t size = NLMSG_ALIGN(message->nlmsg_len);
	struct nlmsghdr *copy = memset(buffer_reserve(transcript, size), 0, size);

	memcpy(copy, message, message->nlmsg_len);
	transcript->length += size;
	if (!is_generic && copy->nlmsg_type >= NLMSG_MIN_TYPE)
		blank_keys((struct attrs){ NLMSG_DATA(copy), copy->nlmsg_len - NLMSG_HDRLEN }, 0);
	return copy;
}
