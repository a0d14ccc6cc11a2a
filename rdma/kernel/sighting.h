/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a trace tells the probe, and what it gets back. The BPF programs include this too. They
 * gather facts and leave the judging to model/diagnosis.c.
 */
#ifndef RDMA_KERNEL_SIGHTING_H
#define RDMA_KERNEL_SIGHTING_H

#include <linux/types.h>

/* The probe has one table, whose keys are a kind and a number. */
enum trace_key {
	/* These lead to rules. */
	KEY_WRITE,    /* a verbs command, be it written or inside an ioctl */
	KEY_METHOD,   /* METHOD_CODE() */
	KEY_CM_CALL,  /* RDMA_USER_CM_CMD_* */
	KEY_CM_EVENT, /* enum rdma_cm_event_type */
	KEY_ASYNC,    /* enum ib_event_type */
	KEY_OTHER,    /* enum other_source */
	/* These choose, if the kind is among the settings' .choices. */
	KEY_DEVICE,
	KEY_PID,
	KEY_UID,
	KEY_COMM, /* comm_digest() */
	/* The id of a cgroup whose events are not wanted, unless the rule says that they are. */
	KEY_MUTED,
};

enum other_source {
	OTHER_METHOD, /* one that has no rule of its own */
	OTHER_CLOSE,
	OTHER_ADD_GID,
	OTHER_DEL_GID,
	OTHER_QP_ERROR,
};

#define TRACE_KEY(kind, number) ((__u64)(kind) << 56 | (__u64)(number) << 8 >> 8)
/* Drivers share their numbers, so theirs come with the driver's id. It is 0 for the core's. */
#define METHOD_CODE(driver, object, method) \
	((__u64)(driver) << 32 | (__u32)(object) << 16 | (method))

#define COMM_SIZE 16
#define METHOD_ATTRS 16

/* Equal for names that differ only in case. @comm is padded with zeroes. */
static inline __u64 comm_digest(const __u64 comm[COMM_SIZE / 8])
{
	const __u64 lower_case = 0x2020202020202020;

	return (comm[0] | lower_case) * 0x9e3779b97f4a7c15 + (comm[1] | lower_case);
}

struct trace_rule {
	__u16 index; /* comes back in the sighting */
	__u8 is_wanted, is_failure;
	/* How much to copy. Private data and memory keys lie beyond these sizes. */
	__u8 request_size, response_size;
	__u8 request_attr, response_attr; /* where a method has them */
};

struct trace_entry {
	__u64 key;
	struct trace_rule rule;
};

/* Some entries follow it in the request, and more may be sent while the trace runs. */
struct trace_settings {
	__u64 slower;	  /* in nanoseconds; 0 lets through what has no duration too */
	__u64 top_cgroup; /* the id of the one that paths start at */
	__u32 choices;	  /* a bit for each enum trace_key */
	/* A power of two: no one cgroup can fill that ring. 0 gives a large one with no shares. */
	__u32 shared_ring_bytes;
	__u16 sighting_size;
	__u8 only_failed, only_children, is_cgroup_v1;
};

/* The last function that said no during a call. */
enum refuser {
	REFUSER_NONE,
	REFUSER_CGROUP,
	REFUSER_PINNING,
	REFUSER_FILE_TABLE,
	REFUSER_GID_TABLE,
	REFUSER_RESOLVER,
	REFUSER_STATE_TABLE,
};

enum mapping_fault {
	MAPPING_SOUND,
	MAPPING_ABSENT,
	MAPPING_OF_DEVICE,
	MAPPING_NO_ACCESS,
	MAPPING_READ_ONLY,
};

struct evidence {
	__u8 refuser;
	__u8 has_qp, qp_type, has_step, from_state, to_state;
	__u8 has_gid, is_gid_foreign;
	__u32 lqpn;
	__s32 error; /* the refuser's own, negative */
	__u8 gid[16];

	/* These hold only for the refusers that set them. */
	__u64 asked, used, max, hard_max; /* pinning counts .used in pages */
	__u64 address, cgroup;
	__u32 cgroup_key; /* enum kind */
	__u8 mapping_fault, may_lock_all;
};

/* Of a device on which a call has failed. */
struct abilities {
	__u64 max_mr_size;
	__u32 max_qp_wr, max_send_sge, max_recv_sge, max_cqe, max_srq_wr, max_srq_sge;
	__u32 max_qp_rd_atom, max_qp_init_rd_atom;
	__u32 lacks_dmabuf;
};

struct sighted_owner {
	__u64 comm[COMM_SIZE / 8], thread_comm[COMM_SIZE / 8];
	__u64 start_time, cgroup;
	__u32 pid, tid, uid; /* the ids are 0 outside our pid namespace */
	__u8 is_process, is_kernel, has_path, has_limiter;
	__u8 is_contained; /* in another pid namespace than the host's */
	/* In the sighting's .cgroup_names: their end, and the start of the refusing cgroup's. */
	__u32 path_length, limiter_offset;
};

#define SOCKET_ADDRESS_SIZE 32
#define REQUEST_SIZE 176
#define RESPONSE_SIZE 8
#define CGROUP_NAME_SIZE 256
#define CGROUP_PATH_SIZE 384

/*
 * In .rule: no event, but in .code a count of those that were lost within .duration before .time.
 * The last one ends a trace. One with an owner counts none, but warns that the owner's cgroup has
 * had its share of the ring.
 */
#define RULE_LOST 0xfffe
#define RULE_END 0xffff

struct sighting {
	__u64 time, duration; /* by the monotonic clock; the latter is 0 if it is not known */
	__u64 code;	      /* what selected the rule */
	__u16 rule;
	__u8 has_device, has_failed;
	__u8 lacks_arguments; /* the caller's memory could not be read */
	__u8 is_anyones;      /* some of the lost events came with no warning */
	__s32 status;	      /* a call's result, a CM event's status, or a work completion's */
	__u32 device_index, port;
	char device_name[64];
	struct sighted_owner owner;
	struct evidence evidence;
	struct abilities abilities;

	union {
		struct {
			__u8 request[REQUEST_SIZE], response[RESPONSE_SIZE];
			__u64 attrs[METHOD_ATTRS]; /* those of a method that are numbers, by id */
			__u32 attrs_given;
		} call;
		struct {
			__u8 source[SOCKET_ADDRESS_SIZE], destination[SOCKET_ADDRESS_SIZE];
		} cm;
		struct {
			__u8 gid[16]; /* for a QP, its peer's */
			__u32 number; /* the GID's index, or the peer's QP */
		} path;
	};

	/* From the owner's cgroup upwards, each with its NUL. */
	char cgroup_names[CGROUP_PATH_SIZE + CGROUP_NAME_SIZE];
};

#endif
