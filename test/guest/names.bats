#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Names that look like keywords, comments or each other, and names of things that do not exist.
# shellcheck disable=SC2154 # capture sets output, lines and stderr

load ../lib/helpers
load ../lib/cgroups

teardown() {
	local path
	stop_all
	for path in /sys/class/infiniband/*; do
		[ "${path##*/}" = rxe0 ] || debian-rdma -- link delete "${path##*/}"
	done
	remove_cgroups
	reset_devices
}

# add_named NAME...
add_named() {
	local name
	for name; do
		ip link add "n$((++interfaces))" type dummy
		debian-rdma -- link add "$name" type rxe netdev "n$interfaces"
	done
}

batch() {
	rdma -b - <<<"$1"
}

@test "a device that is named like a keyword is that device" {
	local name
	succeeds rdma link delete help
	assert_contains "$output" Usage
	add_named help h link
	for name in help h link; do
		succeeds rdma -j dev show "$name"
		assert_contains "$output" "\"ifname\":\"$name\""
		succeeds rdma link show "$name"
		assert_matches "$output" "^link $name/1 [^/]*$"
	done

	succeeds rdma link delete help -h
	[ -e /sys/class/infiniband/help ]
	succeeds rdma link delete help
	[ ! -e /sys/class/infiniband/help ]
}

@test "a # in a batch never makes a command act on another name" {
	make_cgroups /job "/job#2"
	add_named "rxe0#old"
	rdma cgroup set /job dev rxe0 hca_object 1
	fails "'/job#2' could be part of the name" batch "cgroup unset /job#2"
	fails "could be part of the name" batch "link delete rxe0#old"
	fails "could be part of the name" batch "dev set rxe0 name a#b"
	fails "could be part of the name" batch "dev show rxe0#old"
	fails "could be part of the name" batch "res show qp comm a#b"
	fails "put the argument between quotes" batch "cgroup set /job#2 dev rxe0 hca_object 2"

	succeeds batch "cgroup set '/job#2' dev \"rxe0#old\" hca_object 2# it's a comment"
	assert_cgroup "/job#2" rdma.max hca_object 2 "rxe0#old"
	assert_cgroup /job rdma.max hca_object 1
	succeeds batch $'dev show rxe0#comment\nlink show rxe0/1#old\nsystem#comment'
	assert_lines 3
}

@test "what follows -- is the command's, also if a device's name starts with -" {
	add_named -j
	succeeds rdma cgroup exec /job -- echo --json -h help -- -b
	assert_equal "$output" "--json -h help -- -b"
	succeeds rdma -- cgroup exec /job dev -j hca_object 3 -- echo -- ran
	assert_equal "$output" "-- ran"
	assert_cgroup /job rdma.max hca_object 3 -j
}

@test "a filter on a cgroup, user or device that does not exist is an error" {
	local command
	start_ready setpriv --reuid 4321 hold qp 1
	for command in "res show qp" "res show mr" "stat qp show" usage; do
		fails "There is no cgroup '/jobs/typo'" batch "$command cgroup /jobs/typo"
		fails "There is no user 'typo'" batch "$command user root,typo"
		fails "Wrong device name - typo" batch "$command ifname rxe0,typo"
	done
	fails "There is no cgroup '/cgroup.procs'" rdma usage cgroup /cgroup.procs
	fails "Wrong device name - typo" rdma cgroup show ifname typo
	fails "There is no user ''" rdma usage user ""

	make_cgroups /idle
	succeeds batch $'res show qp cgroup /idle\nres show qp user 1234\nres show qp user ROOT type RC'
	assert_lines 0
	succeeds rdma res show qp user root,4321 type RC
	assert_lines 1
}

@test "a filter takes the device of just that name before a list or another case" {
	add_named RXE0 a a,rxe0
	succeeds rdma -j res show qp type GSI ifname RXE0
	assert_json 'map(.ifname) == ["RXE0"]'
	succeeds rdma -j res show qp type GSI ifname a,rxe0
	assert_json 'map(.ifname) == ["a,rxe0"]'
	succeeds rdma -j res show qp type GSI ifname rxe0,A
	assert_json 'map(.ifname) == ["rxe0", "a"]'
}
