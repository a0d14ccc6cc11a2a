/* SPDX-License-Identifier: GPL-2.0-only */
/* Which devices a survey reads. */
#ifndef RDMA_MODEL_SELECTION_H
#define RDMA_MODEL_SELECTION_H

#include "model/survey.h"

/*
 * Add the devices of @scope to @selected, from all network namespaces. Fails, once it has added
 * the rest, if one that is wanted is missing or cannot be seen.
 */
int select_devices(struct host *host, const struct scope *scope, struct device_array *selected);

#endif
