// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>

#include "cmd/fields.h"
#include "cmd/res/res.h"

static const char *const states[] = {
	"IDLE",	      "ADDR_QUERY", "ADDR_RESOLVED", "ROUTE_QUERY",    "ROUTE_RESOLVED", "CONNECT",
	"DISCONNECT", "ADDR_BOUND", "LISTEN",	     "DEVICE_REMOVAL", "DESTROYING",
};

static const char *const port_spaces[] = {
	[0x2] = "IPoIB", [0x106] = "TCP", [0x111] = "UDP", [0x13f] = "IB"
};

static const struct names state_names = { NAMES(states), .otherwise = "UNKNOWN" };
static const struct names port_space_names = { NAMES(port_spaces), .otherwise = "---" };

/* The kernel's struct sockaddr_ib, which it does not export. */
struct gid_address {
	uint16_t family, pkey;
	uint32_t flow_info;
	struct in6_addr gid;
	uint8_t service_prefix[6];
	uint16_t port; /* the low bits of the service id */
};

struct endpoint {
	char address[INET6_ADDRSTRLEN];
	uint16_t port;
};

static bool read_endpoint(const struct record *record, const struct field *field,
			  struct endpoint *endpoint)
{
	struct attrs payload = attr_payload(record_attr(record, field->attr));
	union {
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
		struct gid_address ib;
	} socket = {};
	const void *address;

	if (!payload.length)
		return false;
	memcpy(&socket, payload.data, MIN(payload.length, sizeof(socket)));
	switch (socket.v4.sin_family) {
	case AF_INET:
		address = &socket.v4.sin_addr;
		endpoint->port = ntohs(socket.v4.sin_port);
		break;
	case AF_INET6:
		address = &socket.v6.sin6_addr;
		endpoint->port = ntohs(socket.v6.sin6_port);
		break;
	case AF_IB:
		address = &socket.ib.gid;
		endpoint->port = ntohs(socket.ib.port);
		break;
	default:
		return false;
	}
	return inet_ntop(socket.v4.sin_family == AF_INET ? AF_INET : AF_INET6, address,
			 endpoint->address, sizeof(endpoint->address));
}

static int get_endpoint(const struct record *record, const struct field *field, struct value *value)
{
	static struct buffer source, destination;
	struct buffer *text = field->attr == RDMA_NLDEV_ATTR_RES_SRC_ADDR ? &source : &destination;
	struct endpoint endpoint;

	if (read_endpoint(record, field, &endpoint)) {
		text->length = 0;
		buffer_printf(text, "%s:%u", endpoint.address, endpoint.port);
		*value = text_value(buffer_string(text));
	}
	return 0;
}

static int get_port(const struct record *record, const struct field *field, struct value *value)
{
	struct endpoint endpoint;

	if (read_endpoint(record, field, &endpoint))
		*value = number_value(endpoint.port);
	return 0;
}

static int match_address(const struct record *record, const struct filter_term *term)
{
	struct endpoint endpoint;

	return read_endpoint(record, term->field, &endpoint) &&
	       filter_term_has_name(term, endpoint.address);
}

static const struct field fields[] = {
	LINK_HEAD,
	{ "cm-idn", FORMAT_UINT, "number of the CM ID", .attr = RDMA_NLDEV_ATTR_RES_CM_IDN },
	{ "lqpn", FORMAT_UINT, "its QP", .attr = RDMA_NLDEV_ATTR_RES_LQPN },
	{ "qp-type", FORMAT_ENUM, "transport of that QP", .attr = RDMA_NLDEV_ATTR_RES_TYPE,
	  .names = &qp_type_names },
	{ "state", FORMAT_ENUM, "state", .attr = RDMA_NLDEV_ATTR_RES_STATE, .names = &state_names },
	{ "ps", FORMAT_ENUM, "port space", .attr = RDMA_NLDEV_ATTR_RES_PS,
	  .names = &port_space_names },
	OWNER_FIELDS,
	{ "src-addr", FORMAT_STRING, "local ADDRESS:PORT; as a filter, the address alone",
	  .attr = RDMA_NLDEV_ATTR_RES_SRC_ADDR, .get = get_endpoint, .match = match_address },
	{ "dst-addr", FORMAT_STRING, "remote ADDRESS:PORT; as a filter, the address alone",
	  .attr = RDMA_NLDEV_ATTR_RES_DST_ADDR, .get = get_endpoint, .match = match_address },
	{ "src-port", FORMAT_UINT, "local port alone", .attr = RDMA_NLDEV_ATTR_RES_SRC_ADDR,
	  .get = get_port, .flags = FIELD_HIDDEN },
	{ "dst-port", FORMAT_UINT, "remote port alone", .attr = RDMA_NLDEV_ATTR_RES_DST_ADDR,
	  .get = get_port, .flags = FIELD_HIDDEN },
	DRIVER_FIELDS,
	OWNER_DETAILS,
	{},
};

static const char *const first_keys[] = {
	"lqpn",		  "qp-type", "state",	 "ps",	     "dev-type",
	"transport-type", "pid",     "src-addr", "src-port", "dst-addr",
	"dst-port",	  "cm-idn",  NULL,
};

const struct record_type cm_id_records = { "cm_id", fields, .first_keys = first_keys };
