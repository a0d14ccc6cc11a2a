// SPDX-License-Identifier: GPL-2.0-only
/*
 * What some drivers do otherwise than the rest. This file stands in for libmnl's sockets, generic
 * netlink and ioctl(), so nothing here reaches the kernel.
 */
#include <errno.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include "base/error.h"
#include "harness/root.h"
#include "kernel/counters.h"
#include "kernel/ethtool.h"
#include "kernel/generic.h"
#include "kernel/restrack.h"
#include "kernel/sysfs.h"
#include "ops/device.h"

#define PORT "/sys/class/infiniband/hca0/ports/1"

static const struct device device = { &test_host, .port_count = 1, .name = "hca0" };
static const struct selection port = { &device, .port = 1 };

static struct {
	enum rdma_driver_id driver;
	unsigned int command; /* the last */
	const char *const *ethtool_names;
	uint32_t ethtool_count;
	bool has_warned;
} kernel;

struct mnl_socket *mnl_socket_open2(int, int)
{
	return (struct mnl_socket *)&kernel;
}

int mnl_socket_setsockopt(const struct mnl_socket *, int, void *, socklen_t)
{
	return 0;
}

int mnl_socket_close(struct mnl_socket *)
{
	return 0;
}

ssize_t mnl_socket_sendto(const struct mnl_socket *, const void *request, size_t siz)
{
	kernel.command = RDMA_NL_GET_OP(((const struct nlmsghdr *)request)->nlmsg_type);
	return (ssize_t)siz;
}

/* It names its driver, and has no room for any other reply. */
ssize_t mnl_socket_recvfrom(const struct mnl_socket *, void *buffer, size_t)
{
	struct nlmsghdr *reply = mnl_nlmsg_put_header(buffer);

	if (kernel.command == RDMA_NLDEV_CMD_GET_CHARDEV) {
		reply->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, kernel.command);
		mnl_attr_put_u32(reply, RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID, kernel.driver);
	} else {
		struct nlmsgerr *status = mnl_nlmsg_put_extra_header(reply, sizeof(*status));

		reply->nlmsg_type = NLMSG_ERROR;
		status->error = -EMSGSIZE;
	}
	return reply->nlmsg_len;
}

int generic_converse(struct exchange *, enum generic_family)
{
	return -EPROTONOSUPPORT;
}

/* As in net/ethtool/ioctl.c. Each statistic has its place in the list as its value. */
static void answer_ethtool(void *command)
{
	struct ethtool_sset_info *sets = command;
	struct ethtool_gstrings *names = command;
	struct ethtool_stats *stats = command;

	if (sets->cmd == ETHTOOL_GSSET_INFO) {
		sets->data[0] = kernel.ethtool_count;
		return;
	}
	kernel.has_warned |= !kernel.ethtool_count;
	*(stats->cmd == ETHTOOL_GSTATS ? &stats->n_stats : &names->len) = kernel.ethtool_count;
	for (size_t i = 0; i < kernel.ethtool_count; i++) {
		if (stats->cmd == ETHTOOL_GSTATS)
			stats->data[i] = i + 1;
		else
			snprintf((char *)names->data + i * ETH_GSTRING_LEN, ETH_GSTRING_LEN, "%s",
				 kernel.ethtool_names[i]);
	}
}

int ioctl(int, unsigned long request, ...)
{
	va_list args;

	CHECK_INT(request, SIOCETHTOOL);
	va_start(args, request);
	answer_ethtool(va_arg(args, struct ifreq *)->ifr_data);
	va_end(args);
	return 0;
}

static int spell_counters(const struct record *reply, void *text)
{
	struct counter_values values = {};

	buffer_printf(text, "%s/%u", attr_string(record_attr(reply, RDMA_NLDEV_ATTR_DEV_NAME)),
		      record_port(reply));
	counter_values_read(&values, reply);
	vec_for_each(pair, &values)
		buffer_printf(text, " %s %ju", pair->label, (uintmax_t)pair->value.number);
	vec_free(&values);
	return 0;
}

TEST(counters_that_fit_no_reply_come_from_sysfs)
{
	CLEANUP(buffer_free) struct buffer text = {};

	CHECK_INT(counters_query_port(&port, spell_counters, &text), -EMSGSIZE);
	CHECK(strstr(error_text(), PORT "/hw_counters"));

	put_text(PORT "/hw_counters/RcvHdrOvr10", "18446744073709551615\n");
	put_text(PORT "/hw_counters/RcvHdrOvr9", "4\n");
	put_text(PORT "/hw_counters/SwLinkDown,32", "0\n");
	put_text(PORT "/hw_counters/lifespan", "10\n");
	CHECK_INT(counters_query_port(&port, spell_counters, &text), 0);
	CHECK_STR(buffer_string(&text),
		  "hca0/1 RcvHdrOvr9 4 RcvHdrOvr10 18446744073709551615 SwLinkDown,32 0");
}

TEST(such_a_port_has_no_optional_counters)
{
	CLEANUP(buffer_free) struct buffer text = {};

	CHECK_INT(counters_query_optional(&port, spell_counters, &text), 0);
	CHECK_STR(buffer_string(&text), "hca0/1");
	CHECK_INT(counters_set_optional(&port, "RcvHdrOvr9"), -ENOENT);
	CHECK(strstr(error_text(), "This port has none"));
}

TEST(irdma_does_not_follow_sequence_numbers)
{
	kernel.driver = RDMA_DRIVER_MLX5;
	CHECK(restrack_follows_psns(device_driver(&device)));
	kernel.driver = RDMA_DRIVER_I40IW;
	CHECK(!restrack_follows_psns(device_driver(&device)));
}

static bool is_roce(const char *protocol, const char *link_layer)
{
	struct {
		struct nlmsghdr header;
		char attributes[16];
	} reply;
	struct nlmsghdr *header = mnl_nlmsg_put_header(&reply);

	if (protocol)
		mnl_attr_put_strz(header, RDMA_NLDEV_ATTR_DEV_PROTOCOL, protocol);
	return port_is_roce(&(struct device){ .attrs = { reply.attributes,
							 mnl_nlmsg_get_payload_len(header) } },
			    link_layer);
}

TEST(not_every_ethernet_port_is_roce)
{
	CHECK(is_roce("roce", LINK_LAYER_ETHERNET));
	CHECK(is_roce("ib", LINK_LAYER_ETHERNET));
	CHECK(!is_roce("ib", LINK_LAYER_INFINIBAND));
	CHECK(!is_roce("iw", LINK_LAYER_ETHERNET));
	CHECK(!is_roce("usnic", LINK_LAYER_ETHERNET));
	CHECK(!is_roce(NULL, LINK_LAYER_ETHERNET));
}

/* What is made of the statistics with these @names, each of which is its place among them. */
static void check_ethtool(const char *names, const char *expected)
{
	CLEANUP(string_list_free) struct string_list list = {};
	CLEANUP(buffer_free) struct buffer text = {};
	struct ethernet_counters counters;

	for_each_item(name, names)
		vec_push(&list, xstrdup(name));
	kernel.ethtool_names = (const char *const *)list.items;
	kernel.ethtool_count = list.count;
	counters = ethtool_counters(&device, "en0");
	for (size_t i = 0; i < ETHERNET_COUNTER_COUNT; i++)
		if (counters.values[i].present)
			buffer_printf(&text, "%s %ju ", ethernet_counter_names[i],
				      (uintmax_t)counters.values[i].number);
	CHECK_STR(buffer_string(&text), expected);
}

TEST(each_ethernet_driver_has_its_own_names_for_pauses)
{
	/* mlx5 */
	check_ethtool("rx_prio3_pause,rx_prio3_pause_duration,rx_prio4_pause,tx_pause_storm_error_events",
		      "rx_pfc_frames 4 rx_pfc_frames_prio3 1 rx_pfc_frames_prio4 3 tx_pause_storms 4 ");
	/* bnxt_en */
	check_ethtool("tx_pfc_ena_frames_pri7,tx_pfc_frames",
		      "tx_pfc_frames 2 tx_pfc_frames_prio7 1 ");
	/* ionic */
	check_ethtool("frames_rx_pause,frames_rx_pripause", "rx_pause_frames 1 rx_pfc_frames 2 ");
	/* ice, which in Linux 6.12 tells netlink nothing */
	check_ethtool("link_xon_rx.nic,link_xoff_rx.nic,link_xoff_tx.nic,tx_priority_0_xoff.nic",
		      "rx_pause_frames 2 tx_pause_frames 3 tx_pfc_frames 4 tx_pfc_frames_prio0 4 ");
}

TEST(a_driver_without_statistics_is_not_asked_for_them)
{
	check_ethtool("", "");
	CHECK(!kernel.has_warned);
}
