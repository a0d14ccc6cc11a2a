#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# rdma cgroup where a v1 hierarchy has the controller: beside cgroup2, and alone.

# bats file_tags=also:newest
load ../lib/helpers
load ../lib/cgroups

V1='/run/cgroup v1'

# A controller changes hierarchy only once its removed cgroups have been freed.
setup_file() {
	remove_cgroups
	mkdir "$V1"
	wait_until mount -t cgroup -o rdma rdma "$V1"
}

teardown() {
	stop_all
	remove_cgroups_below "$V1"
}

teardown_file() {
	wait_until grep -qP '^rdma\t\d+\t1\t' /proc/cgroups
	umount "$V1"
	rmdir "$V1"
	wait_until grep -qw rdma "$CG/cgroup.controllers"
}

@test "on a hybrid host, the v1 hierarchy is the one that counts" {
	start_ready rdma cgroup exec /job dev rxe0 hca_object 4 -- hold pd 2
	# Unlike v2, a cgroup may have both processes and limited children.
	start_ready rdma cgroup exec "$V1/job/task" dev rxe0 hca_object 9 -- exhaust kind pd
	assert_matches "$(held made)" '^2 EAGAIN'
	[ ! -e "$CG/job" ]
	succeeds rdma -d cgroup pid "$PID"
	without_peaks
	assert_matches "$output" '^cgroup /job/task .* hca_object 2/4 hca_object-max-from /job $'
	succeeds rdma cgroup unset /job
	assert_equal "$(<"$V1/job/rdma.max")" "rxe0 hca_handle=max hca_object=max "
}

# bats test_tags=needs:probe,once
@test "a trace names the cgroup of the v1 hierarchy" {
	capture rdma -j trace failed -- rdma cgroup exec /traced dev rxe0 hca_object 1 -- hold pd 2
	rdma cgroup unset /traced
	assert_json '.cgroup == "/traced" and ."limit-cgroup" == "/traced" and .max == 1'
}

only_v1() {
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount sh -c 'umount "$0" && exec "$@"' "$CG" "$@"
}

# bats test_tags=needs:series
@test "with no cgroup2 mount, each kind is limited and shown" {
	mkdir "$V1/job"
	succeeds only_v1 rdma cgroup set /job dev rxe0 qp 3
	start_ready rdma cgroup exec /job/task -- exhaust kind qp
	assert_equal "$(held made)" "3 EAGAIN"
	succeeds only_v1 rdma -j cgroup
	assert_json 'map([.cgroup, .qp, ."qp-max", ."qp-refused"]) ==
		[["/job", 3, 3, 1], ["/job/task", 3, 3, 1]]'
	fails "root cgroup takes no limits" only_v1 rdma cgroup set / dev rxe0 qp 1
}

@test "jobs that share a cgroup of the rdma hierarchy keep their own rows" {
	start_ready in-cgroup /slurm/job_1 hold qp 1
	start_ready in-cgroup /slurm/job_2 hold qp 2
	succeeds rdma metrics
	# shellcheck disable=SC2154 # succeeds sets it
	assert_contains "$output" 'objects{device="rxe0",user="root",cgroup="/",workload="slurm:1",kind="qp"} 1'
	assert_contains "$output" 'objects{device="rxe0",user="root",cgroup="/",workload="slurm:2",kind="qp"} 2'
}
