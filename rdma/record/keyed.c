// SPDX-License-Identifier: GPL-2.0-only
#include "record/keyed.h"

#include "uapi/rdma/nldev_numbers.h"

static const struct nlattr *next_in_nest(struct attrs *nest)
{
	const struct nlattr *attr;

	while ((attr = attrs_next(nest)) && attr_type(attr) == RDMA_NLDEV_ATTR_PAD)
		;
	return attr;
}

/* A name, perhaps a print type, and a value. */
static bool read_pair(struct attrs *nest, struct pair *pair)
{
	const struct nlattr *attr = next_in_nest(nest);
	uint64_t print_type = RDMA_NLDEV_PRINT_TYPE_UNSPEC, number;

	if (!attr || attr_type(attr) != RDMA_NLDEV_ATTR_DRIVER_STRING)
		return false;
	pair->label = attr_string(attr);
	attr = next_in_nest(nest);
	if (attr && attr_type(attr) == RDMA_NLDEV_ATTR_DRIVER_PRINT_TYPE) {
		attr_number(attr, &print_type);
		attr = next_in_nest(nest);
	}
	if (!pair->label || !attr)
		return false;

	switch (attr_type(attr)) {
	case RDMA_NLDEV_ATTR_DRIVER_STRING:
		pair->format = FORMAT_STRING;
		pair->value = text_value(attr_string(attr));
		return pair->value.present;
	case RDMA_NLDEV_ATTR_DRIVER_S32:
	case RDMA_NLDEV_ATTR_DRIVER_S64:
		pair->format = FORMAT_SINT;
		break;
	case RDMA_NLDEV_ATTR_DRIVER_U32:
	case RDMA_NLDEV_ATTR_DRIVER_U64:
		pair->format = FORMAT_UINT;
		break;
	default:
		return false;
	}
	if (!attr_number(attr, &number))
		return false;
	if (print_type == RDMA_NLDEV_PRINT_TYPE_HEX)
		pair->format = FORMAT_HEX_NUMBER;
	else if (attr_type(attr) == RDMA_NLDEV_ATTR_DRIVER_S32)
		number = (uint64_t)(int64_t)(int32_t)number;
	pair->value = number_value(number);
	return true;
}

bool keyed_next(struct keyed_reader *reader, struct pair *pair)
{
	while (!read_pair(&reader->nest, pair)) {
		const struct nlattr *attr;

		do {
			attr = attrs_next(&reader->rest);
			if (!attr)
				return false;
		} while (attr_type(attr) != RDMA_NLDEV_ATTR_DRIVER);
		reader->nest = attr_payload(attr);
	}
	return true;
}

struct value keyed_find(struct attrs attrs, const char *key, bool is_text)
{
	struct keyed_reader reader = { .rest = attrs };
	struct pair pair;

	while (keyed_next(&reader, &pair))
		if (streq(pair.label, key) && (pair.format == FORMAT_STRING) == is_text)
			return pair.value;
	return (struct value){};
}
