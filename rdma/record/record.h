/* SPDX-License-Identifier: GPL-2.0-only */
/* One object, as its source has it. Fields are decoded only when something asks for them. */
#ifndef RDMA_RECORD_RECORD_H
#define RDMA_RECORD_RECORD_H

#include <assert.h>

#include "record/attrs.h"
#include "record/field.h"
#include "uapi/rdma/nldev_numbers.h"

#define RECORD_ATTR_LIMIT 128

struct device;

/* A record of a C struct is just { .data = &row }. */
struct record {
	const struct device *device;
	const void *data;
	struct attrs attrs;
	/*
	 * The offset in .attrs of each attribute's payload, by type; 0 if it was not sent.
	 * Small, because it is cleared for every row.
	 */
	uint16_t index[RECORD_ATTR_LIMIT];
};

/* Gives 0 to go on, or an error. The record lasts until the function returns. */
typedef int (*record_handler)(const struct record *record, void *context);

/* Who gets the records that are made of a device's replies. */
struct recipient {
	const struct device *device;
	record_handler handler;
	void *context;
};

int recipient_take_attrs(struct attrs attrs, void *context);

static inline int recipient_take_row(const struct recipient *recipient, const void *row)
{
	return recipient->handler(&(struct record){ recipient->device, .data = row },
				  recipient->context);
}

/* Make @record stand for the nldev attributes @attrs, which it does not copy. */
void record_set_attrs(struct record *record, struct attrs attrs);

static inline const struct nlattr *record_attr(const struct record *record, unsigned int type)
{
	uint16_t offset;

	assert(type < RECORD_ATTR_LIMIT);
	offset = record->index[type];
	return offset ? (const struct nlattr *)(record->attrs.data + offset) - 1 : NULL;
}

static inline bool record_number(const struct record *record, unsigned int type, uint64_t *number)
{
	return attr_number(record_attr(record, type), number);
}

static inline uint64_t record_number_or(const struct record *record, unsigned int type,
					uint64_t otherwise)
{
	uint64_t number;

	return record_number(record, type, &number) ? number : otherwise;
}

/* 0 if it names none. */
static inline uint32_t record_port(const struct record *record)
{
	return record_number_or(record, RDMA_NLDEV_ATTR_PORT_INDEX, 0);
}

/* Absent if @attr is NULL or is not a number. */
static inline struct value attr_number_value(const struct nlattr *attr)
{
	struct value value = {};

	value.present = attr_number(attr, &value.number);
	return value;
}

/* The value from the field's own source, whether or not it has a .get function. */
struct value record_get_any(const struct record *record, const struct field *field);

static inline struct value record_get(const struct record *record, const struct field *field)
{
	return (field->get ?: record_get_any)(record, field);
}

#endif
