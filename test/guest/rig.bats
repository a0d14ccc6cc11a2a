#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The test programs make what they say, as seen by Debian's rdma.

load ../lib/helpers

# bats test_tags=needs:srq-list
@test "hold deals its objects among processes, and stop frees them" {
	start_ready hold processes 3 qp 7 srq 3 mr 5 cq 4 pd 6 ah 1 mw 1 state rts
	succeeds debian-rdma -j res
	assert_json '.[0] | [.ctx, .pd, .cq, .qp, .srq, .mr] == [3, 7, 5, 8, 3, 5]'
	succeeds drain qp mr srq cq pd ctx cm_id
	stop "$PID"
	succeeds debian-rdma -j res
	assert_json '.[0] | [.ctx, .qp] == [0, 1]'
}

@test "hold works for an ordinary user, from a thread, in a pid namespace" {
	start_ready as-user hold qp 2 cm_id 1 thread alive name tenant type ud
	succeeds debian-rdma -j res show qp pid "$(held tid)"
	assert_json "map(.lqpn) == [$(held qp | tr ' ' ,)] and all(.comm == \"tenant\")"
	start_ready in-pid-namespace hold qp 1 mr 1
	assert_equal "$(held pid)" 1
}
