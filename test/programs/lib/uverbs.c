// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <infiniband/verbs.h>
#include <libgen.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "program.h"
#include "uverbs.h"

#define MAX_REQUEST 256

static int submit(int context, const void *header, size_t header_size, const void *request,
		  size_t request_size)
{
	char message[MAX_REQUEST];

	memcpy(message, header, header_size);
	memcpy(message + header_size, request, request_size);
	return write(context, message, header_size + request_size) < 0 ? -1 : 0;
}

static int command(int context, uint32_t number, const void *request, size_t request_size,
		   size_t response_size)
{
	struct ib_uverbs_cmd_hdr header = {
		.command = number,
		.in_words = (sizeof(header) + request_size) / 4,
		.out_words = response_size / 4,
	};

	return submit(context, &header, sizeof(header), request, request_size);
}

/* A request starts with the address of its response. */
#define CALL(context, name, request, reply)          \
	((request).response = (uintptr_t) & (reply), \
	 command(context, IB_USER_VERBS_CMD_##name, &(request), sizeof(request), sizeof(reply)))

static int open_node(const char *device_name)
{
	glob_t found;

	must_succeed(glob("/sys/class/infiniband_verbs/uverbs*/ibdev", 0, NULL, &found), "glob");
	for (size_t i = 0; i < found.gl_pathc; i++) {
		FILE *file = must(fopen(found.gl_pathv[i], "r"), found.gl_pathv[i]);
		char text[64];
		int matches = fscanf(file, "%63s", text) == 1 && !strcmp(text, device_name);

		fclose(file);
		if (matches) {
			snprintf(text, sizeof(text), "/dev/infiniband/%s",
				 basename(dirname(found.gl_pathv[i])));
			globfree(&found);
			return open(text, O_RDWR | O_CLOEXEC);
		}
	}
	errx(1, "no device %s", device_name);
}

int uverbs_open(const char *device_name)
{
	struct ib_uverbs_get_context request = {};
	struct ib_uverbs_get_context_resp reply = {};
	int context = open_node(device_name);

	if (context < 0 || !CALL(context, GET_CONTEXT, request, reply))
		return context;
	close(context);
	return -1;
}

int uverbs_alloc_pd(int context)
{
	struct ib_uverbs_alloc_pd request = {};
	struct ib_uverbs_alloc_pd_resp reply = {};

	return CALL(context, ALLOC_PD, request, reply) ?: (int)reply.pd_handle;
}

int uverbs_create_cq(int context)
{
	struct ib_uverbs_create_cq request = { .cqe = 255, .comp_channel = -1 };
	struct ib_uverbs_create_cq_resp reply = {};

	return CALL(context, CREATE_CQ, request, reply) ?: (int)reply.cq_handle;
}

int uverbs_create_srq(int context, int pd)
{
	struct ib_uverbs_create_srq request = { .pd_handle = pd, .max_wr = 16, .max_sge = 1 };
	struct ib_uverbs_create_srq_resp reply = {};

	return CALL(context, CREATE_SRQ, request, reply) ?: (int)reply.srq_handle;
}

int uverbs_reg_mr(int context, int pd, uint64_t length)
{
	struct ib_uverbs_reg_mr request = { .pd_handle = pd, .length = length };
	struct ib_uverbs_reg_mr_resp reply = {};

	return CALL(context, REG_MR, request, reply) ?: (int)reply.mr_handle;
}

int uverbs_reg_dmabuf_mr(int context, int pd, uint64_t length)
{
	uint32_t key;
	const struct ib_uverbs_attr attrs[] = {
		{ .attr_id = UVERBS_ATTR_REG_DMABUF_MR_HANDLE },
		{ .attr_id = UVERBS_ATTR_REG_DMABUF_MR_PD_HANDLE, .data = pd },
		{ .attr_id = UVERBS_ATTR_REG_DMABUF_MR_OFFSET, .len = 8 },
		{ .attr_id = UVERBS_ATTR_REG_DMABUF_MR_LENGTH, .len = 8, .data = length },
		{ .attr_id = UVERBS_ATTR_REG_DMABUF_MR_IOVA, .len = 8 },
		{ .attr_id = UVERBS_ATTR_REG_DMABUF_MR_FD, .len = 4 },
		{ .attr_id = UVERBS_ATTR_REG_DMABUF_MR_RESP_LKEY,
		  .len = 4,
		  .data = (uintptr_t)&key },
		{ .attr_id = UVERBS_ATTR_REG_DMABUF_MR_RESP_RKEY,
		  .len = 4,
		  .data = (uintptr_t)&key },
	};
	union {
		struct ib_uverbs_ioctl_hdr header;
		char bytes[sizeof(struct ib_uverbs_ioctl_hdr) + sizeof(attrs)];
	} request = { .header = {
			      .length = sizeof(request),
			      .object_id = UVERBS_OBJECT_MR,
			      .method_id = UVERBS_METHOD_REG_DMABUF_MR,
			      .num_attrs = ARRAY_SIZE(attrs),
		      } };

	memcpy(request.header.attrs, attrs, sizeof(attrs));
	return ioctl(context, RDMA_VERBS_IOCTL, &request) ?: (int)request.header.attrs[0].data;
}

int uverbs_rereg_mr(int context, int mr, uint32_t flags, uint64_t length)
{
	struct ib_uverbs_rereg_mr request = {
		.mr_handle = mr,
		.flags = flags,
		.access_flags = IBV_ACCESS_LOCAL_WRITE,
		.length = length,
	};
	struct ib_uverbs_rereg_mr_resp reply = {};

	return CALL(context, REREG_MR, request, reply);
}

int uverbs_move_mr(int context, int mr, int pd)
{
	struct ib_uverbs_rereg_mr request = {
		.mr_handle = mr,
		.flags = IBV_REREG_MR_CHANGE_PD,
		.pd_handle = pd,
	};
	struct ib_uverbs_rereg_mr_resp reply = {};

	return CALL(context, REREG_MR, request, reply);
}

int uverbs_create_qp(int context, int pd, int cq, int srq, uint8_t type, uint32_t *qpn)
{
	struct ib_uverbs_create_qp request = {
		.pd_handle = pd,
		.send_cq_handle = cq,
		.recv_cq_handle = cq,
		.srq_handle = srq,
		.is_srq = srq != UVERBS_NO_SRQ,
		.qp_type = type,
	};
	struct ib_uverbs_create_qp_resp reply = {};

	if (CALL(context, CREATE_QP, request, reply))
		return -1;
	*qpn = reply.qpn;
	return (int)reply.qp_handle;
}

int uverbs_init_qp(int context, int qp, uint8_t port)
{
	struct ib_uverbs_modify_qp request = {
		.qp_handle = qp,
		.attr_mask = IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX,
		.qp_state = IBV_QPS_INIT,
		.port_num = port,
	};

	return command(context, IB_USER_VERBS_CMD_MODIFY_QP, &request, sizeof(request), 0);
}

/* An extended command, which counts in words of 8 bytes and leaves out its headers. */
int uverbs_create_flow(int context, int qp, uint8_t port)
{
	struct ib_uverbs_create_flow request = { .qp_handle = qp, .flow_attr.port = port };
	struct ib_uverbs_create_flow_resp reply = {};
	struct {
		struct ib_uverbs_cmd_hdr basic;
		struct ib_uverbs_ex_cmd_hdr extended;
	} header = {
		.basic.command = IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_FLOW,
		.basic.in_words = sizeof(request) / 8,
		.basic.out_words = sizeof(reply) / 8,
		.extended.response = (uintptr_t)&reply,
	};

	if (submit(context, &header, sizeof(header), &request, sizeof(request)))
		return -1;
	return (int)reply.flow_handle;
}
