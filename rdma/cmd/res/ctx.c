// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/fields.h"
#include "cmd/res/res.h"

static const struct field fields[] = {
	DEV_HEAD,
	{ "ctxn", FORMAT_UINT, "number of the context", .attr = RDMA_NLDEV_ATTR_RES_CTXN },
	OWNER_FIELDS,
	DRIVER_FIELDS,
	OWNER_DETAILS,
	{},
};

static const char *const first_keys[] = { "pid", "ctxn", NULL };

const struct record_type ctx_records = { "ctx", fields, .first_keys = first_keys };
