// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's pools of fast-registration MRs. */
#include <inttypes.h>

#include "base/error.h"
#include "base/number.h"
#include "cmd/fields.h"
#include "cmd/res/res.h"
#include "ops/device.h"

static struct value get_key(const struct record *record, const struct field *)
{
	const struct nlattr *key = record_attr(record, RDMA_NLDEV_ATTR_FRMR_POOL_KEY);
	static struct buffer text;

	text.length = 0;
	for (size_t i = 0; i < FRMR_KEY_PARTS; i++)
		buffer_printf(&text, "%s%" PRIx64, i ? ":" : "",
			      attrs_number_or(attr_payload(key), frmr_key_parts[i].attr, 0));
	return text_value(key ? buffer_string(&text) : NULL);
}

static struct value get_key_part(const struct record *record, const struct field *field)
{
	struct attrs key = attr_payload(record_attr(record, RDMA_NLDEV_ATTR_FRMR_POOL_KEY));

	return attr_number_value(attrs_find(key, field->attr));
}

static const struct field fields[] = {
	DEV_HEAD,
	{ "key", FORMAT_STRING, "VENDOR_KEY:NUM_DMA_BLOCKS:ACCESS_FLAGS:ATS, in hex",
	  .get = get_key },
	{ "ats", FORMAT_UINT, "whether its MRs use address translation services",
	  .attr = RDMA_NLDEV_ATTR_FRMR_POOL_KEY_ATS, .get = get_key_part, .detail = 1 },
	{ "access_flags", FORMAT_UINT, "access that they allow",
	  .attr = RDMA_NLDEV_ATTR_FRMR_POOL_KEY_ACCESS_FLAGS, .get = get_key_part, .detail = 1 },
	{ "vendor_key", FORMAT_UINT, "the driver's part of the key",
	  .attr = RDMA_NLDEV_ATTR_FRMR_POOL_KEY_VENDOR_KEY, .get = get_key_part, .detail = 1 },
	{ "num_dma_blocks", FORMAT_UINT, "blocks that each can map",
	  .attr = RDMA_NLDEV_ATTR_FRMR_POOL_KEY_NUM_DMA_BLOCKS, .get = get_key_part, .detail = 1 },
	{ "kernel_vendor_key", FORMAT_UINT, "the driver's part, for kernel users",
	  .attr = RDMA_NLDEV_ATTR_FRMR_POOL_KEY_KERNEL_VENDOR_KEY, .get = get_key_part,
	  .detail = 1 },
	{ "queue", FORMAT_UINT, "handles ready for use",
	  .attr = RDMA_NLDEV_ATTR_FRMR_POOL_QUEUE_HANDLES },
	{ "in_use", FORMAT_UINT, "handles in use", .attr = RDMA_NLDEV_ATTR_FRMR_POOL_IN_USE },
	{ "max_in_use", FORMAT_UINT, "most handles in use at once",
	  .attr = RDMA_NLDEV_ATTR_FRMR_POOL_MAX_IN_USE },
	{ "pinned", FORMAT_UINT, "handles that never age out",
	  .attr = RDMA_NLDEV_ATTR_FRMR_POOL_PINNED_HANDLES },
	DRIVER_FIELDS,
	{},
};

static const char *const first_keys[] = {
	"ats",	      "access_flags", "vendor_key", "num_dma_blocks", "queue", "in_use",
	"max_in_use", "pinned",	      NULL,
};

const struct record_type frmr_pool_records = { "frmr_pools", fields, .first_keys = first_keys };

/* Further parts are allowed if they are zero. */
static bool parse_key(const char *text, uint64_t parts[FRMR_KEY_PARTS])
{
	for (size_t i = 0;; i++, text++) {
		bool known = i < FRMR_KEY_PARTS;
		uint64_t part;

		if (strncasecmp(text, "0x", 2) == 0)
			text += 2;
		if (!number_scan(&text, 16, &part) || part > (known ? frmr_key_parts[i].max : 0))
			return false;
		if (known)
			parts[i] = part;
		if (*text != ':')
			return !*text && i + 1 >= FRMR_KEY_PARTS;
	}
}

static int parse_pinned(struct arg *arg)
{
	uint64_t parts[FRMR_KEY_PARTS];

	if (!parse_key(arg->word, parts))
		return fail("'%s' is not a pool key: write VENDOR_KEY:NUM_DMA_BLOCKS:ACCESS_FLAGS:ATS in hex, with ATS 0 or 1.",
			    arg->word);
	arg->text = xstrdup(arg->word);
	arg->word = arguments_take(arg->rest);
	return arg->word ? arg_parse_number(arg) :
			   fail("Please provide the number of handles to pin after the key.");
}

enum {
	SET_DEVICE,
	SET_AGING,
	SET_PINNED
};

static int run_set(struct request *request)
{
	const struct arg *args = request->args;
	uint64_t key[FRMR_KEY_PARTS] = {};

	if (args[SET_AGING].given)
		return frmr_pools_set_aging(args[SET_DEVICE].link.device, args[SET_AGING].number);
	parse_key(args[SET_PINNED].text, key);
	return frmr_pool_pin(args[SET_DEVICE].link.device, key, args[SET_PINNED].number);
}

static const struct arg_kind arg_period = { "SECONDS", arg_parse_number, .min = 1,
					    .max = UINT32_MAX };
static const struct arg_kind arg_pinned = { "KEY N", parse_pinned, .max = UINT32_MAX };

static const struct param set_params[] = {
	[SET_DEVICE] = { "dev", &arg_device, "the device whose pools to tune", PARAM_REQUIRED },
	[SET_AGING] = { "aging", &arg_period, "how long an unused handle is kept", PARAM_ONE_OF },
	[SET_PINNED] = { "pinned", &arg_pinned, "keep N handles in this pool for good",
			 PARAM_ONE_OF },
	{},
};

const struct command cmd_resource_set_frmr_pools = {
	.help = "tune the pools of fast-registration MRs",
	.run = run_set,
	.changes = true,
	.params = set_params,
	.help_if_bare = true,
};
