// SPDX-License-Identifier: GPL-2.0-only
#include "record/field.h"

const struct field *field_find(const struct record_type *type, const char *label)
{
	for_each_field(field, type)
		if (streq(field->label, label))
			return field;
	return NULL;
}
