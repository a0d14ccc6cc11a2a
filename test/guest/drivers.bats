#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What real drivers do and soft RoCE does not, played by the test adapter.
# shellcheck disable=SC2154 # capture sets output, lines and stderr

load ../lib/helpers

teardown() {
	reset_devices
}

# bats test_tags=needs:adapter
@test "QPs of a driver's own type count for their owner" {
	load_adapter
	start_ready hold-raw qp 5 type driver
	succeeds rdma -j usage pid "$PID"
	assert_json 'map(.qp) == [5]'
}

# bats test_tags=needs:adapter
@test "objects that cannot be listed have no count, rather than 0" {
	load_adapter broken=0
	start_ready hold-raw qp 2 mr 3
	fails 'The QPs of hca0 are not counted' rdma -j usage pid "$PID"
	assert_json 'map([has("qp"), .mr]) == [[false, 3]]'
	fails 'The QPs of hca0 are not counted' rdma metrics dev hca0
	assert_contains "$output" 'rdmatool_objects{device="hca0",cgroup="/",kind="mr"} 3'
	assert_lacks "$output" 'kind="qp"} 0'
	assert_lacks "$output" qps_in_error
}

# bats test_tags=needs:adapter
@test "a port with no link layer has a usable GID that is no IP address" {
	load_adapter like_efa=1
	succeeds rdma -j gid link hca0/1
	assert_json 'length == 3 and all(has("type") or has("addr") or has("scope") | not)'
	succeeds rdma -j doctor dev hca0
	assert_json 'any(.message == "hca0/1 is ready.")'
}

# bats test_tags=needs:adapter
@test "counters that do not fit in a reply are read from sysfs" {
	load_adapter many_stats=1
	fails 'Message too long' rdma statistic show link hca0/1
	succeeds rdma metrics dev hca0
	assert_contains "$output" 'port="1",name="spare199"} 0'
	assert_lacks "$output" lifespan
}

@test "an Ethernet port has the speed of its interface, or none" {
	local rate
	add_wire
	rate=$(($(</sys/class/net/w1/speed) * 1000000))
	succeeds rdma -j -d link
	assert_json "map(.rate) == [null, $rate, $rate]"
}
