// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's pools of fast-registration MRs. */
#include <inttypes.h>

#include "base/error.h"
#include "base/number.h"
#include "cmd/fields.h"
#include "cmd/res/res.h"

/* A key is written VENDOR_KEY:NUM_DMA_BLOCKS:ACCESS_FLAGS:ATS, in hex. */
static const struct key_part {
	uint16_t attr;
	uint64_t max;
} key_parts[] = {
	{ RDMA_NLDEV_ATTR_FRMR_POOL_KEY_VENDOR_KEY, UINT64_MAX },
	{ RDMA_NLDEV_ATTR_FRMR_POOL_KEY_NUM_DMA_BLOCKS, UINT64_MAX },
	{ RDMA_NLDEV_ATTR_FRMR_POOL_KEY_ACCESS_FLAGS, UINT32_MAX },
	{ RDMA_NLDEV_ATTR_FRMR_POOL_KEY_ATS, 1 },
};

static int get_key(const struct record *record, UNUSED const struct field *field,
		   struct value *value)
{
	const struct nlattr *key = record_attr(record, RDMA_NLDEV_ATTR_FRMR_POOL_KEY);
	static struct buffer text;

	if (!key)
		return 0;
	text.length = 0;
	for (size_t i = 0; i < ARRAY_SIZE(key_parts); i++)
		buffer_printf(&text, "%s%" PRIx64, i ? ":" : "",
			      attrs_number_or(attr_payload(key), key_parts[i].attr, 0));
	*value = text_value(buffer_string(&text));
	return 0;
}

static int get_key_part(const struct record *record, const struct field *field, struct value *value)
{
	struct attrs key = attr_payload(record_attr(record, RDMA_NLDEV_ATTR_FRMR_POOL_KEY));

	*value = attr_number_value(attrs_find(key, field->attr));
	return 0;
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
static bool parse_key(const char *text, uint64_t parts[ARRAY_SIZE(key_parts)])
{
	for (size_t i = 0;; i++, text++) {
		bool known = i < ARRAY_SIZE(key_parts);
		uint64_t part;

		if (strncasecmp(text, "0x", 2) == 0)
			text += 2;
		if (!number_scan(&text, 16, &part) || part > (known ? key_parts[i].max : 0))
			return false;
		if (known)
			parts[i] = part;
		if (*text != ':')
			return !*text && i + 1 >= ARRAY_SIZE(key_parts);
	}
}

static int parse_pinned(struct arg *arg)
{
	uint64_t parts[ARRAY_SIZE(key_parts)];

	if (!parse_key(arg->word, parts))
		return fail("'%s' is not a pool key: write VENDOR_KEY:NUM_DMA_BLOCKS:ACCESS_FLAGS:ATS in hex, with ATS 0 or 1.",
			    arg->word);
	arg->text = xstrdup(arg->word);
	arg->word = words_take(arg->rest);
	return arg->word ? arg_parse_number(arg) :
			   fail("Please provide the number of handles to pin after the key.");
}

static void put_key(struct nlmsghdr *message, const char *text)
{
	struct nlattr *nest = mnl_attr_nest_start(message, RDMA_NLDEV_ATTR_FRMR_POOL_KEY);
	uint64_t parts[ARRAY_SIZE(key_parts)] = {};

	parse_key(text, parts);
	for (size_t i = 0; i < ARRAY_SIZE(key_parts); i++) {
		if (key_parts[i].max > UINT32_MAX)
			mnl_attr_put_u64(message, key_parts[i].attr, parts[i]);
		else if (key_parts[i].max > UINT8_MAX)
			mnl_attr_put_u32(message, key_parts[i].attr, parts[i]);
		else
			mnl_attr_put_u8(message, key_parts[i].attr, parts[i]);
	}
	mnl_attr_nest_end(message, nest);
}

enum {
	SET_DEVICE,
	SET_AGING,
	SET_PINNED
};

static int run_set(struct request *request)
{
	const struct arg *args = request->args;
	struct nldev_request message;
	int err;

	nldev_prepare(&message, RDMA_NLDEV_CMD_FRMR_POOLS_SET, args[SET_DEVICE].link.device, 0);
	if (args[SET_AGING].given) {
		mnl_attr_put_u32(&message.header, RDMA_NLDEV_ATTR_FRMR_POOLS_AGING_PERIOD,
				 args[SET_AGING].number);
	} else {
		mnl_attr_put_u32(&message.header, RDMA_NLDEV_ATTR_FRMR_POOL_PINNED_HANDLES,
				 args[SET_PINNED].number);
		put_key(&message.header, args[SET_PINNED].text);
	}
	err = nldev_set(&message.header, NULL, NULL);
	if (err == -EINVAL)
		return hint(err, "This needs a kernel and a driver that have FRMR pools.");
	return err;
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
	.params = set_params,
	.help_if_bare = true,
};
