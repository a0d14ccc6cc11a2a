/* SPDX-License-Identifier: GPL-2.0-only */
/* Values for people: with units, and with a tone to colour them by. */
#ifndef RDMA_OUTPUT_HUMAN_H
#define RDMA_OUTPUT_HUMAN_H

#include "record/field.h"

/* Printable text for a present value that is not pairs. */
void human_add_value(struct buffer *out, const struct field *field, const struct value *value);
enum tone human_tone(const struct field *field, const struct value *value);
/* Whether standard output is a terminal whose user wants colour. */
bool human_wants_colour(void);

#endif
