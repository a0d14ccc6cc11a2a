// SPDX-License-Identifier: GPL-2.0-only
#include "model/value_names.h"

#include "kernel/restrack.h"
#include "model/usage.h"

static const char *const port_states[] = {
	"NOP", [PORT_DOWN] = "DOWN", "INIT", "ARMED", [PORT_ACTIVE] = "ACTIVE", "ACTIVE_DEFER",
};

static enum color color_of_port(uint64_t state)
{
	if (state == PORT_ACTIVE)
		return COLOR_GOOD;
	return state == PORT_DOWN ? COLOR_BAD : COLOR_WARNING;
}

const struct names port_state_names = { NAMES(port_states), "UNKNOWN", .color = color_of_port };

static const char *const qp_types[] = {
	"SMI",
	"GSI",
	"RC",
	"UC",
	"UD",
	"RAW_IPV6",
	"RAW_ETHERTYPE",
	[8] = "RAW_PACKET",
	"XRC_INI",
	"XRC_TGT",
	[255] = "DRIVER",
};

const struct names qp_type_names = { NAMES(qp_types), .otherwise = "UNKNOWN" };

static const char *const qp_states[] = {
	"RESET", "INIT", "RTR", [QP_RTS] = "RTS", "SQD", [QP_SQE] = "SQE", "ERR",
};

static enum color color_of_qp(uint64_t state)
{
	if (state >= QP_SQE)
		return COLOR_BAD;
	return state == QP_RTS ? COLOR_GOOD : COLOR_NONE;
}

const struct names qp_state_names = { NAMES(qp_states), "UNKNOWN", .color = color_of_qp };

static const char *const sources[] = { [SOURCE_COUNTERS] = "counters",
				       [SOURCE_PSN] = "psn",
				       [SOURCE_LISTED_PSN] = "listed-psn",
				       [SOURCE_PROBE] = "probe" };
static const char *const doubts[] = {
	[DOUBT_CHANGED] = "changed", [DOUBT_WRAP] = "wrap", [DOUBT_NO_PORT_COUNT] = "no-port-count",
	[DOUBT_NO_PSN] = "no-psn",   [DOUBT_DEVX] = "devx",
};

const struct names traffic_source_names = { NAMES(sources) }, doubt_names = { NAMES(doubts) };

/* The kernel's own, which drivers let out. */
#define ERESTARTSYS 512
#define ENOTSUPP 524

const char *result_name(uint64_t error)
{
	switch (error) {
	case 0:
		return "ok";
	case ERESTARTSYS:
		return "ERESTARTSYS";
	case ENOTSUPP:
		return "ENOTSUPP";
	default:
		return strerrorname_np((int)error);
	}
}
