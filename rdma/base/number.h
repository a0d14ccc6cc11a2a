/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers from text, strictly. */
#ifndef RDMA_BASE_NUMBER_H
#define RDMA_BASE_NUMBER_H

#include "base/ranges.h"

/*
 * Read the digits at *@text in @base, 10 or 16, and move *@text past them. False if there are
 * none or they overflow. No sign, space or prefix is taken, and 010 is ten.
 */
bool number_scan(const char **text, unsigned int base, uint64_t *number);

/* The whole of @text as a decimal number. */
bool number_parse(const char *text, uint64_t *number);

typedef bool (*number_scanner)(const char **text, uint64_t *number);
bool number_scan_decimal(const char **text, uint64_t *number);
/* Hex starts with 0x. */
bool number_scan_decimal_or_hex(const char **text, uint64_t *number);

/* A list such as "1,5-9,20", added to @set. */
bool number_parse_list(const char *text, number_scanner scan_item, struct ranges *set);

#endif
