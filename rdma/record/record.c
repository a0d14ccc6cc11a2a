// SPDX-License-Identifier: GPL-2.0-only
#include "record/record.h"

#include "record/keyed.h"

void record_set_attrs(struct record *record, struct attrs attrs)
{
	/* No nest is longer, and no message that we receive. */
	attrs.length = MIN(attrs.length, UINT16_MAX);
	record->attrs = attrs;
	memset(record->index, 0, sizeof(record->index));
	for_each_attr(attr, attrs)
		if (likely(attr_type(attr) < RECORD_ATTR_LIMIT))
			record->index[attr_type(attr)] = (const char *)(attr + 1) - attrs.data;
}

int recipient_take_attrs(struct attrs attrs, void *context)
{
	const struct recipient *recipient = context;
	struct record record = { .device = recipient->device };

	record_set_attrs(&record, attrs);
	return recipient->handler(&record, recipient->context);
}

static struct value member_value(const void *member, enum member_type type)
{
	switch (type) {
	case MEMBER_BOOL:
		return number_value(*(const bool *)member);
	case MEMBER_U8:
		return number_value(*(const uint8_t *)member);
	case MEMBER_U16:
		return number_value(*(const uint16_t *)member);
	case MEMBER_U32:
		return number_value(*(const uint32_t *)member);
	case MEMBER_U64:
		return number_value(*(const uint64_t *)member);
	case MEMBER_POINTER:
		return text_value(*(const char *const *)member);
	case MEMBER_ARRAY:
		return text_value(*(const char *)member ? member : NULL);
	default:
		return *(const struct value *)member;
	}
}

struct value record_get_any(const struct record *record, const struct field *field)
{
	const struct nlattr *attr = record_attr(record, field->attr);

	if (field->member)
		return member_value((const char *)record->data + field->offset, field->member);
	if (field->key)
		return keyed_find(record->attrs, field->key, field->format == FORMAT_STRING);
	if (field->format == FORMAT_STRING)
		return text_value(attr_string(attr));
	if (field->format != FORMAT_RAW || !attr)
		return attr_number_value(attr);
	return (struct value){ .bytes = (const uint8_t *)(attr + 1),
			       .count = attr_payload(attr).length,
			       .present = true };
}

const struct field *field_find(const struct record_type *type, const char *label)
{
	for_each_field(field, type)
		if (streq(field->label, label))
			return field;
	return NULL;
}
