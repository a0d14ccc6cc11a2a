#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Pacing between two devices, over a link that may lose packets.
# bats file_tags=needs:modules
# shellcheck disable=SC2154 # capture sets output, lines and stderr

load ../lib/helpers
load ../lib/pace

setup() {
	add_wire
}

teardown() {
	reset_devices
	remove_cgroups
}

# across OPTION...: traffic from rxe1 to rxe2, in /job. A lost completion ends it with 124.
across() {
	succeeds timeout 100 in-cgroup /job traffic -d rxe1 -D rxe2 "$@"
}

retries() {
	cat /sys/class/infiniband/rxe1/ports/1/hw_counters/completer_retry_err
}

@test "each kind of traffic is capped on the device that sends its data" {
	local kind
	make_cgroups /job
	succeeds rdma cgroup set /job dev all rate 4mbit
	for kind in "rc -o send" "rc -o write" "rc -o read" "uc -o write" "ud -s 1024 -n 128"; do
		# shellcheck disable=SC2086 # several options
		across -s 16384 -n 8 -t $kind
		read_done "$output"
		# The run before may have left credit for lateness.
		assert_within 4000000 $((4096 + 50000)) "$BYTES" "$USEC"
	done
	has_waited dev rxe1
	has_waited dev rxe2
	assert_equal "$(retries)" 0
}

@test "every message arrives, whole, though one packet in ten is lost" {
	local operation
	tc qdisc add dev w1 root netem loss 10%
	tc qdisc add dev w2 root netem loss 10%
	make_cgroups /job
	succeeds rdma cgroup set /job dev all rate 10mbit
	for operation in send write read; do
		across -o $operation -s 4000 -n 300 -w 1 -r 7 -T 10
	done
	(($(retries) > 0))
}

# The first two messages go out in one burst, and their acknowledgements are lost. After that a
# packet's turn comes only every 0.1 s, against a timeout of 17 ms.
@test "a resend that is slower than the timeout gets to the end" {
	make_cgroups /job
	succeeds rdma -j pace alloc dev rxe1 rate 80kbit burst 9k
	succeeds rdma pace bind dev rxe1 index "$(jq '.[0].index' <<<"$output")" cgroup /job
	start_ready in-cgroup /job traffic -d rxe1 -D rxe2 -H -o write -s 4096 -n 2 -r 7 -T 12
	tc qdisc add dev w2 root netem loss 100%
	kill -USR1 "$PID"
	wait_until has_waited dev rxe1
	tc qdisc delete dev w2 root
	wait_for_line '^done messages 2 '
	(($(retries) > 0))
}
