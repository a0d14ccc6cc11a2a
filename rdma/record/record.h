/* SPDX-License-Identifier: GPL-2.0-only */
/* One object, as its source has it. Fields are decoded only when something asks for them. */
#ifndef RDMA_RECORD_RECORD_H
#define RDMA_RECORD_RECORD_H

#include "record/attrs.h"
#include "record/field.h"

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

/* Make @record stand for the nldev attributes @attrs, which it does not copy. */
void record_set_attrs(struct record *record, struct attrs attrs);

static inline const struct nlattr *record_attr(const struct record *record, unsigned int type)
{
	uint16_t offset = record->index[type];

	return offset ? (const struct nlattr *)(record->attrs.data + offset) - 1 : NULL;
}

static inline bool record_number(const struct record *record, unsigned int type, uint64_t *number)
{
	return attr_number(record_attr(record, type), number);
}

/* The value from the field's own source, whether or not it has a .get function. */
int record_get_any(const struct record *record, const struct field *field, struct value *value);

static inline int record_get(const struct record *record, const struct field *field,
			     struct value *value)
{
	*value = (struct value){};
	return (field->get ?: record_get_any)(record, field, value);
}

#endif
