/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who holds one kind of object on one device, by cgroup. No kernel can list the objects of one
 * cgroup, so a batch that asks about thousands of cgroups shares one dump among its lines.
 */
#ifndef RDMA_MODEL_CENSUS_H
#define RDMA_MODEL_CENSUS_H

#include "model/survey.h"

/* Visit the holdings in the cgroup @path or below it. They may be older than the snapshot. */
int census_each_under(const struct device *device, enum kind kind, const char *path,
		      int (*visit)(const struct holding *holding, void *context), void *context);

#endif
