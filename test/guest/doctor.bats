#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The faults that a guest can have for real. test/unit/health.c has the rules themselves.
# No provider can open the test adapter, so it is examined with "transfer off".
# shellcheck disable=SC2154,SC2016 # capture sets status, output and stderr; inner shells expand

load ../lib/helpers
load ../lib/cgroups

# Loading it takes longer than all the rest. The tests that need it turn it on.
export RDMA_PROBE=off

teardown() {
	stop_all
	remove_cgroups
	remove_namespaces
	[ -z "$CHANGES_DEVICES" ] || reset_devices
}

# examine STATUS COMMAND...
examine() {
	capture "${@:2}"
	[ "$status $stderr" = "$1 " ] || fail_with_captured "expected status $1: ${*:2}"
}

# has LEVEL CHECK TEXT: among the last findings, with a remedy.
has() {
	assert_json --arg level "$1" --arg check "$2" --arg text "$3" \
		'any(.level == $level and .check == $check and (.message | contains($text)) and has("remedy"))'
}

is_quiet() {
	assert_json 'all(.level | IN("ok", "note"))'
}

# without DIRECTORY COMMAND...: where that is empty.
without() {
	unshare --mount sh -c 'mount -t tmpfs none "$0" && exec "$@"' "$@"
}

sent_packets() {
	rdma -j statistic show link rxe0/1 | jq '.[0].sent_pkts'
}

# bats test_tags=also:modules,also:series,also:newest,slow:kasan
@test "a healthy host is quiet, and its message is sent for real and leaves nothing behind" {
	local objects packets
	objects=$(rdma resource) packets=$(sent_packets)
	examine 0 rdma -j doctor transfer off
	! offers modules || tier=modules
	! offers series || tier=kernel
	assert_json ".[0].tier == \"${tier-stock}\" and all(.check != \"transfer\")"
	assert_equal "$(sent_packets)" "$packets"
	examine 0 rdma -j doctor expect ports 1
	is_quiet
	(($(sent_packets) > packets))
	succeeds as-user rdma doctor
	assert_contains "$output" $'ok port: rxe0/1 on d0 is ready.\nok transfer: A message went through 1 port.'
	assert_equal "$(rdma resource)" "$objects"
}

# bats test_tags=needs:series,needs:siw
@test "a message goes through siw" {
	CHANGES_DEVICES=1
	debian-rdma link delete rxe0
	rdma link add siw0 type siw netdev d0
	examine 0 rdma -j doctor
	is_quiet
	assert_json 'any(.message == "A message went through 1 port.")'
}

# bats test_tags=needs:adapter,once
@test "each kind of adapter is quiet, and so are representors" {
	local parameters
	CHANGES_DEVICES=1
	for parameters in 'mlx5_ib devices=2 vfs=2' 'mlx5_roce switchdev=255' mlx5_roce ionic bnxt_re efa hfi1; do
		echo "$parameters"
		# shellcheck disable=SC2086 # several words
		load_adapter personality=$parameters
		examine 0 rdma -j doctor transfer off
		is_quiet
		assert_json 'length < 14'
		unload_adapter
	done
}

# bats test_tags=once
@test "a pod needs an address of its own, and an MTU that fits" {
	local pod=(ip netns exec pod rdma -j doctor)
	ip netns add pod
	ip link add net1 link d0 netns pod type macvlan mode bridge
	examine 1 "${pod[@]}"
	has error gid "no usable GID in this network namespace"
	ip -n pod -batch - <<-EOF
		link set lo up
		address add 192.0.2.11/24 dev net1
		link set net1 up
	EOF
	wait_until grep -qs c000:020b /sys/class/infiniband/rxe0/ports/1/gids/[0-9]
	examine 0 "${pod[@]}" transfer off
	is_quiet
	ip -n pod link set net1 mtu 1000
	ip -n pod route del 192.0.2.0/24
	examine 0 "${pod[@]}" transfer off
	has warning mtu "does not fit the MTU of net1, 1000"
	has warning route "From 192.0.2.11"
	ip -n pod link delete net1
}

# bats test_tags=once
@test "a second rail must be set up for its subnet, be like the first, and work if it is named" {
	CHANGES_DEVICES=1
	add_rxe 1
	ip link set d1 mtu 9000
	examine 1 rdma -j doctor expect ports 3 transfer off
	has error expect "2 of the 3"
	has warning siblings "The MTU of rxe0/1 on d0 is 1024"
	has warning subnet "answers ARP"
	has warning subnet "from 192.0.2.2 is routed through d0"
	succeeds rdma metrics
	assert_contains "$output" 'rdmatool_findings{device="rxe1",port="1",check="subnet",level="warning"} 2'

	ip link set d1 mtu 1500
	sysctl -q net/ipv4/conf/d{0,1}/arp_ignore=1
	ip route add 192.0.2.0/24 dev d1 table 7
	ip rule add from 192.0.2.2 table 7
	capture rdma -j doctor
	ip rule delete table 7
	is_quiet
	assert_json 'any(.message == "A message went through 2 ports.")'

	ip link set d1 down
	examine 1 rdma -j doctor dev rxe0,rxe1
	has error port "rxe1/1 on d1 is DOWN"
	debian-rdma link delete rxe0
	debian-rdma link delete rxe1
	examine 1 rdma -j doctor
	has error device "no RDMA port"
}

# bats test_tags=needs:debian-config
@test "a missing node, provider or module is named" {
	examine 1 without /dev/infiniband rdma -j doctor
	has error node /dev/infiniband/uverbs
	examine 1 without /etc/libibverbs.d rdma -j doctor
	has error transfer "no provider"
	rmmod rdma_ucm
	capture rdma -j doctor
	modprobe rdma_ucm
	has warning module rdma_ucm
}

# bats test_tags=once
@test "a cgroup that leaves no room fails the check, but a tenant that has used its share does not" {
	examine 1 rdma cgroup exec /barred dev rxe0 hca_handle 0 -- rdma -j doctor
	has error transfer "cannot open the device"
	assert_json 'any(.cgroup == "/barred")'
	examine 1 prlimit --memlock=0 as-user rdma -j doctor
	has error transfer "cannot register memory"

	start_ready rdma cgroup exec /tight dev rxe0 hca_handle 1 hca_object 20 -- hold qp 16
	start_ready prlimit --memlock=65536 as-user hold mr 16
	local pinner=$PID
	start_ready in-cgroup /system.slice/store.service prlimit --memlock=8388608 as-user hold mr 1 mr-size 5000000
	start_ready prlimit --nofile=20 bash -c 'for _ in {1..3}; do exec {fd}</dev/null; done; exec hold ctx 6'
	examine 0 in-cgroup /tight rdma -j doctor
	has warning transfer "cannot open the device"
	has warning limit "/tight is near its limit: hca_object 18/20"
	has warning limit "/tight has reached its limit: hca_handle 1/1"
	has warning memlock "Process $pinner (hold) has reached its limit"
	assert_json 'any(.job == "systemd:store.service" and (.remedy | contains("LimitMEMLOCK=infinity for store.service")))'
	has warning open-files "Process $PID (hold)"
	assert_json 'map(select(.check == "open-files")) | length == 1'
}

# bats test_tags=needs:unpatched
@test "QPs in error are a warning, and so are auto counters that count nothing" {
	start_ready hold qp 2 state err
	rdma statistic qp set link rxe0/1 auto type on
	capture rdma -j doctor transfer off
	rdma statistic qp set link rxe0/1 auto off
	assert_equal "$status" 0
	has warning qp "Process $PID (hold) has 2 of 2 QPs in error"
	has warning counters "its driver has no QP counters"
}

# bats test_tags=needs:probe,once
@test "a job that resends for ever is named with its peer, and so is one whose address has gone" {
	CHANGES_DEVICES=1
	add_wire
	tc qdisc add dev w1 root netem loss 100%
	# To soft RoCE, 7 retries are no limit.
	start in-cgroup /system.slice/store.service traffic -d rxe1 -D rxe2 -T 15 -r 7 -n 1 -w 1
	local stuck=$PID
	is_named() {
		capture env -u RDMA_PROBE rdma -j doctor dev rxe1 transfer off
		[[ $output == *'"stalled"'* ]]
	}
	wait_until is_named
	assert_equal "$status" 0
	has warning errors "completer_retry_err rose"
	assert_json "any(.check == \"stalled\" and .pid == $stuck and .job == \"systemd:store.service\" and .peer == \"198.51.100.2\")"
	assert_json 'all(.check != "lost-gid")'
	stop_all

	start_ready hold qp 2 state rts
	ip address flush dev d0
	wait_until bash -c '! grep -qs c000:0201 /sys/class/infiniband/rxe0/ports/1/gids/[0-9]'
	examine 1 env -u RDMA_PROBE rdma -j doctor dev rxe0
	has error gid "rxe0/1 on d0 has no usable GID"
	has warning lost-gid "Process $PID (hold) has 2 of 2 QPs whose GID has been removed"
}

# bats test_tags=needs:probe,needs:adapter,once
@test "many QPs are sampled, with a turn for each owner" {
	local queries=/sys/module/test_adapter/parameters/qp_queries probe
	CHANGES_DEVICES=1
	load_adapter
	start_ready hold-raw qp 2500
	start_ready hold-raw qp 1 state err
	for probe in off on; do
		echo 0 >$queries
		RDMA_PROBE=${probe#on} examine 0 rdma -j doctor dev hca0 transfer off
		has note qp "of 2501 QPs were queried"
		(($(<$queries) <= 1000))
	done
	has warning qp "Process $PID (hold-raw) has 1 of 1 sampled QPs in error"
}

# bats test_tags=once
@test "the drivers' complaints are picked from the kernel's log" {
	local line
	for line in 'mlx5_core 0000:3b:00.0: Port module event: module 0, Cable plugged' \
		'mlx5_core 0000:3b:00.0: print_health_info:450:(pid 0): Health issue observed, x, severity(5) NOTICE:' \
		'app[7]: mlx5_core 0000:3b:00.0: PCI slot is unavailable' \
		"mlx5_core 0000:3b:00.0: poll_health:"{1,2}":(pid 0): device's health compromised - reached miss count" \
		'idpf 0000:6b:00.0 irdma0: Requesting a reset' \
		'bnxt_en 0000:5e:00.1 eth1: Detected firmware fatal condition, initiating reset'; do
		echo "<6>$line" >/dev/kmsg
	done
	capture rdma -j doctor transfer off
	dmesg --clear
	assert_equal "$status" 0
	has warning kernel-log "of 0000:3b:00.0 that its firmware stopped, in 2 lines. The last is: poll_health:2:"
	has warning kernel-log "of 0000:5e:00.1 that its firmware stopped"
	has warning kernel-log "of 0000:6b:00.0 that its RDMA engine failed"
	assert_json 'map(select(.check == "kernel-log")) | length == 3'
}

# bats test_tags=needs:probe,once
@test "a link that went down three times flaps, by the agent's history" {
	local count
	CHANGES_DEVICES=1
	has_seen() {
		[ "$(rdma -j history events 2>/dev/null | jq "map(select(.event == \"$1\") | .count // 1) | add")" = "$2" ]
	}
	start env -u RDMA_PROBE rdma agent
	wait_for_line '^The agent is recording'
	for count in 1 2 3; do
		ip link set d0 down
		wait_until has_seen port_err $count
		ip link set d0 up
		wait_until has_seen port_active $count
		((count == 2)) || continue
		capture rdma doctor transfer off
		assert_contains "$output" "ok tier"
		assert_lacks "$output" flapping
	done
	stop_all
	capture rdma -j doctor transfer off
	rm -r /var/lib/rdma-tool
	has warning flapping "3 times in the last hour"
}

# bats test_tags=once
@test "a transfer that hangs is given up, and its helper is ended" {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$PROJECT/build/rdma" .
	printf '%s\n' '#!/bin/sh' '[ $# = 0 ] || exit 1' 'echo $$ >pid' 'exec sleep infinity' >rdma-verbs
	chmod +x rdma-verbs
	examine 1 ./rdma -j doctor
	has error transfer "did not end in time"
	wait_until has_ended "$(<pid)"
}
