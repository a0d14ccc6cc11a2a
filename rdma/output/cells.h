/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The inner loop of text and JSON. Most values of a listing are plain integers, or are the same
 * as in the row before. So each column keeps what stands around its digits, and the bytes of
 * its last value; only what is left goes through the format's own code.
 */
#ifndef RDMA_OUTPUT_CELLS_H
#define RDMA_OUTPUT_CELLS_H

#include "base/buffer.h"
#include "output/writer.h"

struct cell_style {
	/* Append a present value with all that stands around it. */
	void (*render)(struct listing *listing, struct buffer *out, const struct field *field,
		       const struct value *value);
	/* Append what stands before and after the digits of an integer. */
	void (*surround)(const struct listing *listing, const struct field *field,
			 struct buffer *before, struct buffer *after);
	bool shows_absent; /* prints a field's .absent text */
};

void cells_write(struct listing *listing, const struct cell_style *style, const struct value *row);

#endif
