// SPDX-License-Identifier: GPL-2.0-only
/* rdma gid */
#include <arpa/inet.h>

#include "base/error.h"
#include "base/number.h"
#include "cmd/commands.h"
#include "cmd/fields.h"
#include "kernel/gid.h"

#define IPV4_BITS 32
#define IPV6_BITS 128

static const char *const types[] = {
	[GID_IB] = "IB",
	[GID_ROCE_V1] = "RoCEv1",
	[GID_ROCE_V2] = "RoCEv2",
	[GID_IWARP] = "iWARP",
};
static const char *const scopes[] = { "global", "link-local" };
static const struct names type_names = { NAMES(types) }, scope_names = { NAMES(scopes) };

static struct value get_address(const struct record *record, const struct field *)
{
	const struct gid *gid = record->data;
	static char text[INET6_ADDRSTRLEN];

	if (!gid->is_address)
		return (struct value){};
	if (IN6_IS_ADDR_V4MAPPED(&gid->raw))
		return text_value(inet_ntop(AF_INET, &gid->raw.s6_addr32[3], text, sizeof(text)));
	return text_value(inet_ntop(AF_INET6, &gid->raw, text, sizeof(text)));
}

static struct value get_scope(const struct record *record, const struct field *)
{
	const struct gid *gid = record->data;

	return number_if(gid->is_address, gid_is_link_local(gid));
}

/* ADDRESS[/BITS], with IPv4 mapped as in a GID. Overwrites @text. */
static bool parse_prefix(char *text, struct in6_addr *prefix, uint64_t *bits)
{
	const char *address = strsep(&text, "/");
	uint64_t width = IPV6_BITS;

	*prefix = (struct in6_addr){ .s6_addr[10] = 0xff, .s6_addr[11] = 0xff };
	if (inet_pton(AF_INET, address, &prefix->s6_addr32[3]) == 1)
		width = IPV4_BITS;
	else if (inet_pton(AF_INET6, address, prefix) != 1)
		return false;
	*bits = width;
	if (text && (!number_parse(text, bits) || *bits > width))
		return false;
	*bits += IPV6_BITS - width;
	return true;
}

/* Whether @gid has one of the prefixes in @list. An error if one is malformed. */
static int has_prefix(const struct in6_addr *gid, const char *list)
{
	bool found = false;

	for_each_piece(item, list, ",") {
		struct in6_addr prefix;
		uint64_t bits;

		if (!parse_prefix(item, &prefix, &bits))
			return fail("'%s' is not a list of addresses or networks, such as 192.0.2.1,2001:db8::/32.",
				    list);
		found |= memcmp(gid, &prefix, bits / 8) == 0 &&
			 (bits % 8 == 0 ||
			  (gid->s6_addr[bits / 8] ^ prefix.s6_addr[bits / 8]) >> (8 - bits % 8) ==
				  0);
	}
	return found;
}

static int prepare_prefixes(struct filter_term *, const char *text)
{
	int found = has_prefix(&in6addr_any, text);

	return MIN(found, 0);
}

static int match_gid(const struct record *record, const struct filter_term *term)
{
	return has_prefix(&((const struct gid *)record->data)->raw, term->text);
}

static int match_address(const struct record *record, const struct filter_term *term)
{
	return ((const struct gid *)record->data)->is_address && match_gid(record, term);
}

static const struct field fields[] = {
	LINK_HEAD_FROM(MEMBER(struct gid, port)),
	{ "index", FORMAT_UINT, "slot in the table, which programs take as the GID index",
	  MEMBER(struct gid, index) },
	{ "gid", FORMAT_STRING, "the GID; as a filter, also PREFIX/BITS", MEMBER(struct gid, text),
	  .prepare = prepare_prefixes, .match = match_gid },
	{ "type", FORMAT_ENUM, "protocol", MEMBER(struct gid, type), .names = &type_names },
	{ "netdev", FORMAT_STRING, "network interface", MEMBER(struct gid, netdev) },
	{ "addr", FORMAT_STRING, "IP address; as a filter, also NETWORK/BITS", .get = get_address,
	  .prepare = prepare_prefixes, .match = match_address },
	{ "scope", FORMAT_ENUM, "whether routers forward that address", .get = get_scope,
	  .names = &scope_names },
	{ "netns", FORMAT_STRING,
	  "'other' if it belongs to another network namespace, and cannot be used from this one",
	  MEMBER(struct gid, netns) },
	{},
};

static const struct record_type gid_records = { "gid", .fields = fields };

struct foreign_gid {
	const struct device *device;
	struct gid gid;
};

struct showing {
	struct request *request;
	VEC(struct foreign_gid) foreign;
};

/* Scripts take the first match, so those that cannot be used here wait until the end. */
static int hold_if_foreign(const struct record *record, void *context)
{
	struct foreign_gid held = { record->device, *(const struct gid *)record->data };
	int is_foreign = gid_is_foreign(record->device->host, &held.gid);
	struct showing *showing = context;

	if (is_foreign <= 0)
		return is_foreign ?: request_put(showing->request, record);
	held.gid.text = xstrdup(held.gid.text);
	held.gid.netdev = xstrdup(held.gid.netdev);
	held.gid.netns = "other";
	vec_push(&showing->foreign, held);
	return 0;
}

static int show_port(struct request *request, const struct selection *link)
{
	return gid_list(link->device, link->port, request_emit, request);
}

static int run_show(struct request *request)
{
	struct showing showing = { .request = request };
	int err;

	request->intercept = hold_if_foreign;
	request->intercept_context = &showing;
	err = run_on_ports(request);
	request->intercept_context = NULL;
	vec_for_each(held, &showing.foreign) {
		err = err   ?:
			      request_put(request,
					  &(struct record){ held->device, .data = &held->gid });
		free((char *)held->gid.text);
		free((char *)held->gid.netdev);
	}
	vec_free(&showing.foreign);
	return err;
}

static const struct command show = {
	.help = "show the filled slots of GID tables",
	.run = run_show,
	.visit = show_port,
	.params =
		(const struct param[]){ { "link", &arg_ports, .help = "only this device or port" },
					{} },
	.records = &gid_records,
};

static const struct keyword keywords[] = {
	{ "show", .command = &show },
	{},
};

const struct command cmd_gid = {
	.help = "GIDs, with their RoCE version and IP address",
	.keywords = keywords,
	.noun = "gid command",
	.implied = &show,
	.implied_takes = takes_other_arguments,
};
