/* SPDX-License-Identifier: GPL-2.0-only */
/* Netlink attributes that are already in memory, read without trusting their lengths. */
#ifndef RDMA_RECORD_ATTRS_H
#define RDMA_RECORD_ATTRS_H

#include <linux/netlink.h>

#include "base/util.h"

/* A run of attributes: the payload of a message or of a nest. */
struct attrs {
	const char *data;
	size_t length;
};

/*
 * What follows is inline, where libmnl has the same as calls: a listing does each of these a
 * million times, and the calls alone would cost more than the rest of the program.
 */
static inline unsigned int attr_type(const struct nlattr *attr)
{
	return attr->nla_type & NLA_TYPE_MASK;
}

static inline struct attrs attr_payload(const struct nlattr *attr)
{
	if (!attr)
		return (struct attrs){};
	return (struct attrs){ (const char *)(attr + 1), attr->nla_len - sizeof(*attr) };
}

/* Take the first attribute off @rest. NULL at the end, and at a malformed one. */
static inline const struct nlattr *attrs_next(struct attrs *rest)
{
	const struct nlattr *attr = (const struct nlattr *)rest->data;
	size_t step;

	if (rest->length < sizeof(*attr) || attr->nla_len < sizeof(*attr) ||
	    attr->nla_len > rest->length)
		return NULL;
	step = ((size_t)attr->nla_len + NLA_ALIGNTO - 1) / NLA_ALIGNTO * NLA_ALIGNTO;
	step = MIN(step, rest->length);
	rest->data += step;
	rest->length -= step;
	return attr;
}

#define for_each_attr(attr, run)                                                         \
	for (struct attrs attr##_rest = (run), *attr##_once = &attr##_rest; attr##_once; \
	     attr##_once = NULL)                                                         \
		for (const struct nlattr *attr; (attr = attrs_next(&attr##_rest));)

static inline const struct nlattr *attrs_find(struct attrs attrs, unsigned int type)
{
	const struct nlattr *attr;

	while ((attr = attrs_next(&attrs)) && attr_type(attr) != type)
		;
	return attr;
}

/* An unsigned integer of any width. False if @attr is NULL or is not one. */
static inline bool attr_number(const struct nlattr *attr, uint64_t *number)
{
	if (!attr)
		return false;
	if (likely(attr->nla_len == sizeof(*attr) + sizeof(uint32_t)))
		*number = *(const uint32_t *)(attr + 1);
	else if (attr->nla_len == sizeof(*attr) + sizeof(uint8_t))
		*number = *(const uint8_t *)(attr + 1);
	else if (attr->nla_len == sizeof(*attr) + sizeof(uint64_t))
		memcpy(number, attr + 1, sizeof(*number));
	else if (attr->nla_len == sizeof(*attr) + sizeof(uint16_t))
		*number = *(const uint16_t *)(attr + 1);
	else
		return false;
	return true;
}

/* NULL if @attr is NULL or is not a string. */
static inline const char *attr_string(const struct nlattr *attr)
{
	struct attrs payload = attr_payload(attr);

	return payload.length && !payload.data[payload.length - 1] ? payload.data : NULL;
}

static inline uint64_t attrs_number_or(struct attrs attrs, unsigned int type, uint64_t otherwise)
{
	uint64_t number;

	return attr_number(attrs_find(attrs, type), &number) ? number : otherwise;
}

static inline const char *attrs_string(struct attrs attrs, unsigned int type)
{
	return attr_string(attrs_find(attrs, type));
}

static inline struct attrs attrs_nest(struct attrs attrs, unsigned int type)
{
	return attr_payload(attrs_find(attrs, type));
}

#endif
