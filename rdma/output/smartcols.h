/* SPDX-License-Identifier: GPL-2.0-only */
/* libsmartcols, loaded when a table is printed. */
#ifndef RDMA_OUTPUT_SMARTCOLS_H
#define RDMA_OUTPUT_SMARTCOLS_H

#include <libsmartcols.h>

#include "base/lazy.h"

#define SMARTCOLS(function) LAZY("libsmartcols.so.1", function)

#define scols_cell_set_color SMARTCOLS(scols_cell_set_color)
#define scols_cell_set_data SMARTCOLS(scols_cell_set_data)
#define scols_column_get_header SMARTCOLS(scols_column_get_header)
#define scols_line_get_cell SMARTCOLS(scols_line_get_cell)
#define scols_new_table SMARTCOLS(scols_new_table)
#define scols_print_table SMARTCOLS(scols_print_table)
#define scols_table_enable_colors SMARTCOLS(scols_table_enable_colors)
#define scols_table_enable_noencoding SMARTCOLS(scols_table_enable_noencoding)
#define scols_table_new_column SMARTCOLS(scols_table_new_column)
#define scols_table_new_line SMARTCOLS(scols_table_new_line)
#define scols_table_set_stream SMARTCOLS(scols_table_set_stream)
#define scols_table_set_termforce SMARTCOLS(scols_table_set_termforce)
#define scols_unref_table SMARTCOLS(scols_unref_table)

#endif
