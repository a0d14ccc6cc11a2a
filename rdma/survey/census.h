/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who holds one kind of object on one device, by cgroup. No kernel can list the objects of one
 * cgroup, so a batch that asks about thousands of cgroups shares one dump among its lines.
 */
#ifndef RDMA_SURVEY_CENSUS_H
#define RDMA_SURVEY_CENSUS_H

#include "survey/survey.h"

/*
 * Visit the holdings of the threads in the cgroup @path or below it, on the device of this name
 * and, unless it is UINT32_MAX, this index. They may be older than the present snapshot.
 */
int census_each_under(const char *device_name, uint32_t device_index, enum kind kind,
		      const char *path, int (*visit)(const struct holding *holding, void *context),
		      void *context);

#endif
