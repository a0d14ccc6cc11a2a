/* SPDX-License-Identifier: GPL-2.0-only */
/* Which devices a survey reads. */
#ifndef RDMA_SURVEY_SELECTION_H
#define RDMA_SURVEY_SELECTION_H

#include "survey/survey.h"

/*
 * Add the devices of @scope to @selected, from all network namespaces. Fails, once it has added
 * the rest, if one that is wanted is missing or cannot be seen.
 */
int select_devices(const struct scope *scope, struct device_array *selected);

#endif
