/* SPDX-License-Identifier: GPL-2.0-only */
/* libnl-genl, and libnl through it, loaded when the family is first asked. */
#ifndef RDMA_KERNEL_LIBNL_H
#define RDMA_KERNEL_LIBNL_H

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "base/lazy.h"

#define LIBNL(function) LAZY("libnl-genl-3.so.200", function)

#define genl_connect LIBNL(genl_connect)
#define genl_ctrl_resolve LIBNL(genl_ctrl_resolve)
#define genlmsg_put LIBNL(genlmsg_put)
#define genlmsg_valid_hdr LIBNL(genlmsg_valid_hdr)
#define nl_geterror LIBNL(nl_geterror)
#define nl_recvmsgs_default LIBNL(nl_recvmsgs_default)
#define nl_send_auto LIBNL(nl_send_auto)
#define nl_socket_alloc LIBNL(nl_socket_alloc)
#define nl_socket_free LIBNL(nl_socket_free)
#define nl_socket_get_fd LIBNL(nl_socket_get_fd)
#define nl_socket_modify_cb LIBNL(nl_socket_modify_cb)
#define nl_socket_set_msg_buf_size LIBNL(nl_socket_set_msg_buf_size)
#define nla_data LIBNL(nla_data)
#define nla_reserve LIBNL(nla_reserve)
#define nlmsg_alloc LIBNL(nlmsg_alloc)
#define nlmsg_attrdata LIBNL(nlmsg_attrdata)
#define nlmsg_attrlen LIBNL(nlmsg_attrlen)
#define nlmsg_free LIBNL(nlmsg_free)
#define nlmsg_hdr LIBNL(nlmsg_hdr)

#endif
