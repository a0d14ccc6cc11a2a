#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What Linux 6.1 cannot do is refused, with the reason.

load ../lib/helpers

# bats test_tags=needs:no-monitor
@test "monitor needs a newer kernel" {
	fails "RDMA monitoring is not supported by the kernel" timeout 60 rdma monitor
}

# bats test_tags=needs:no-sub-devices
@test "sub-devices need a newer kernel, and dev delete leaves a link alone" {
	fails "Invalid argument" rdma dev add smi0 type smi parent rxe0
	fails "Invalid argument" rdma dev delete rxe0
	[ -e /sys/class/infiniband/rxe0 ]
}
