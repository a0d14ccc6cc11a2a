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

static struct value attr_value(const struct nlattr *attr, enum format format)
{
	struct attrs payload = attr_payload(attr);
	struct value value = {};

	if (format == FORMAT_STRING)
		return text_value(attr_string(attr));
	if (format != FORMAT_RAW) {
		value.present = attr_number(attr, &value.number);
		return value;
	}
	value.bytes = (const uint8_t *)payload.data;
	value.count = payload.length;
	value.present = attr != NULL;
	return value;
}

int record_get_any(const struct record *record, const struct field *field, struct value *value)
{
	if (field->member)
		*value = member_value((const char *)record->data + field->offset, field->member);
	else if (field->key)
		*value = keyed_find(record->attrs, field->key, field->format == FORMAT_STRING);
	else
		*value = attr_value(record_attr(record, field->attr), field->format);
	return 0;
}
