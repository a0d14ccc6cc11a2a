/* SPDX-License-Identifier: GPL-2.0-only */
/* The arguments of a function that has a kprobe, or its result. */
#ifndef RDMA_PROBE_REGISTERS_BPF_H
#define RDMA_PROBE_REGISTERS_BPF_H

#include "probe/kernel.bpf.h"

struct pt_regs___x86 {
	unsigned long di, si, dx, ax;
} KERNEL_TYPE;

struct pt_regs___arm64 {
	__u64 regs[31];
} KERNEL_TYPE;

/* On any other architecture, neither relocation holds and the program is refused. */
#define ARGUMENT(registers, x86, arm64)                                           \
	(void *)(bpf_core_field_exists(struct pt_regs___x86, di) ?                \
			 read_word(&((struct pt_regs___x86 *)(registers))->x86) : \
			 read_word(&((struct pt_regs___arm64 *)(registers))->regs[arm64]))

#endif
