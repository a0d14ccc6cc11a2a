#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A packet left in a soft RoCE QP's queue makes destroying it warn, which fails the guest.
# bats file_tags=debug
# shellcheck disable=SC2154 # capture sets output

load ../lib/helpers

@test "a QP that lacked memory to reconnect can be destroyed" {
	allow_failed_allocations
	succeeds strand starve
	assert_matches "$output" '^[1-9][0-9]* refusals$'
}

# bats test_tags=smp
@test "a QP that was reset under a stream of packets can be destroyed" {
	succeeds strand reset 60
}
