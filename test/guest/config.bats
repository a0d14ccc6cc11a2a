#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# rdma config save and apply.
# shellcheck disable=SC2154 # capture sets output, lines and stderr

load ../lib/helpers
load ../lib/cgroups

HCA0=guid:0002:c903:00a0:0000
HCA1=guid:0002:c903:00a0:0100

setup() {
	file=$BATS_TEST_TMPDIR/a.conf
}

teardown() {
	remove_cgroups
	reset_devices
}

write() {
	printf '%s\n' "$@" >"$file"
}

assert_nothing_to_do() {
	succeeds rdma -d config apply "$file"
	assert_equal "$output" ""
}

# The helpers' teardown cannot name a device that has a space in its name.
remove_limits() {
	succeeds rdma cgroup unset "$1"
	rmdir "$CG$1"
}

# bats test_tags=needs:modules,needs:adapter
@test "a version 1 file makes each setting, and save gives the same lines back" {
	local odd=$'/it\'s "a" #job\\x2d\t\377' stored expected
	cp "$PROJECT/test/data/version-1.conf" "$file"
	stored=$(grep -v '^#' "$file")
	load_adapter devices=2
	ip link add d1 type dummy
	mkdir "$CG/batch" "$CG$odd"

	succeeds rdma config apply "$file" dry-run
	assert_lines 11
	expected=$output
	[ ! -e /sys/class/infiniband/soft1 ]
	succeeds rdma -d config apply "$file"
	assert_equal "$output" "$expected"
	assert_nothing_to_do

	assert_equal "$(<'/sys/class/infiniband/fast "#1"/node_guid')" "${HCA0#guid:}"
	assert_cgroup "$odd" rdma.max hca_object 100 soft1
	assert_cgroup /batch rdma.max hca_object 2000 spare
	succeeds rdma -j pace show binding
	assert_json 'map([.ifname, .cgroup, .rate]) == [["soft1", "/batch", 2500000]]'
	succeeds debian-rdma statistic qp mode link spare/2
	assert_contains "$output" "auto type,pid on"

	succeeds as-user rdma config save
	assert_equal "${lines[0]}" "rdma-config 1"
	assert_equal "$(sort <<<"$output")" "$(sort <<-EOF
		$stored
		link add rxe0 type rxe netdev d0
		dev set $HCA1 adaptive-moderation off
	EOF
	)"
	rdma system set privileged-qkey off
	remove_limits "$odd"
	remove_limits /batch
}

@test "what was saved comes back on a new device, and only what differs is changed" {
	make_cgroups /job
	rdma cgroup set /job dev rxe0 hca_handle 2 hca_object 9
	rdma config save >"$file"
	assert_nothing_to_do

	rdma cgroup set /job dev rxe0 hca_object 5
	succeeds rdma -d config apply - <"$file"
	assert_equal "$output" "cgroup set /job dev rxe0 hca_object 9"

	rdma link delete rxe0
	succeeds rdma config apply "$file"
	assert_equal "$output" ""
	assert_cgroup /job rdma.max hca_handle 2
	assert_cgroup /job rdma.max hca_object 9
}

# bats test_tags=needs:adapter
@test "settings follow their adapter when two come up with each other's names" {
	load_adapter devices=2
	rdma statistic qp set link hca0/1 auto type on
	rdma config save >"$file"
	unload_adapter
	load_adapter devices=2
	printf 'dev set %s name %s\n' hca0 x hca1 hca0 x hca1 | rdma -b -

	succeeds rdma config apply "$file"
	assert_equal "$(</sys/class/infiniband/hca0/node_guid)" "${HCA0#guid:}"
	assert_equal "$(</sys/class/infiniband/hca1/node_guid)" "${HCA1#guid:}"
	succeeds rdma -j statistic qp mode
	assert_json 'map(select(.mode != "qp auto off") | [.ifname, .port]) == [["hca0", 1]]'
	assert_nothing_to_do
}

# bats test_tags=needs:adapter
@test "a typed file may use old names, addresses, all, and later lines that win" {
	load_adapter pci=0000:00:02.0
	mkdir "$CG/job"
	write 'cgroup set /job dev all hca_object 10' \
		'cgroup set /job dev pci:0000:00:02.0 hca_object 020  # more here' \
		'dev set hca0 name ib0' 'stat qp set link hca0 auto pid on' \
		'stat set link ib0/1 optional-counters cc_tx_cnp_pkts,cc_rx_ce_pkts'
	succeeds rdma -d config apply "$file"
	assert_equal "$output" "dev set hca0 name ib0
statistic set link ib0/1 optional-counters cc_rx_ce_pkts,cc_tx_cnp_pkts
statistic qp set link ib0/1 auto pid on
statistic qp set link ib0/2 auto pid on
cgroup set /job dev ib0 hca_object 20
cgroup set /job dev rxe0 hca_object 10"
	assert_nothing_to_do
}

# bats test_tags=needs:unpatched
@test "what is not there yet, or needs a higher tier, is reported, and the rest is applied" {
	mkdir "$CG/job"
	write 'link add rxe5 type rxe netdev later' "dev set $HCA0 name ib0" \
		'cgroup set /later dev rxe0 hca_handle 1 hca_object 1' \
		'cgroup set /job dev rxe0 hca_object 7'
	fails "skipped" rdma config apply "$file"
	assert_equal "$stderr" "$file:1: There is no network interface later yet; skipped.
$file:2: There is no device $HCA0 yet; skipped.
$file:3: There is no cgroup /later yet; skipped."
	assert_cgroup /job rdma.max hca_object 7
	rdma config apply "$file" missing-ok

	write 'cgroup set /job dev rxe0 hca_object 8 qp 5 rate 1mbit'
	fails "$file:1: " rdma config apply "$file" dry-run missing-ok
	assert_equal "$output" "cgroup set /job dev rxe0 hca_object 8"
	fails "$file:1: " rdma config apply "$file" missing-ok
	assert_cgroup /job rdma.max hca_object 8
}

@test "a file with a wrong line changes nothing, and the others in its folder are applied" {
	mkdir "$CG/job"
	write 'cgroup set /job dev rxe0 hca_handle 1' 'cgroup set /job dev absent hca_object 10k'
	echo 'cgroup set /job dev rxe0 hca_object 7' >"${file%/*}/b.conf"
	echo 'cgroup set /job dev rxe0 hca_object 9' >"${file%/*}/b.conf.old"
	fails "$file:2: hca_object must be a whole number" rdma config apply "${file%/*}" missing-ok
	assert_cgroup /job rdma.max hca_handle max
	assert_cgroup /job rdma.max hca_object 7
}

@test "CRLF, a BOM, tabs, blank lines and no last newline change nothing" {
	mkdir "$CG/a b"
	printf '\xef\xbb\xbfrdma-config\t1\r\n\r\n\t# note\r\n%s\r\n \t\r\n%s' \
		$'\tcgroup\tset "/a b" \\\r\n dev rxe0  hca_object 7 ' 'dev set rxe0 name x' >"$file"
	succeeds rdma config apply "$file" dry-run
	assert_equal "$output" 'dev set rxe0 name x
cgroup set "/a b" dev x hca_object 7'
}
