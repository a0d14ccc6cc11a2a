#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A reference that soft RoCE never drops makes the kernel warn, which fails the guest.
# bats file_tags=needs:kasan,needs:smp

load ../lib/helpers

@test "a QP that was reset under a stream of packets can be destroyed" {
	succeeds strand reset
}

@test "a QP that two threads reset at once can be destroyed" {
	succeeds strand twice
}

@test "a QP that lacked memory to reconnect can be destroyed" {
	allow_failed_allocations
	succeeds strand starve
}

@test "an MR can be deregistered after a write to it overflowed a CQ" {
	succeeds strand overflow
}

@test "a QP can be destroyed with the bind of a window still queued" {
	succeeds strand bind
}

@test "a window that is not bound cannot be invalidated" {
	succeeds strand unbound
}
