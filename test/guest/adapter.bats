#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The test adapter does what test/adapter/README.md says, as Debian's rdma and sysfs show it.
# bats file_tags=needs:adapter,also:newest
# shellcheck disable=SC2154 # capture sets output, lines and stderr

load ../lib/helpers
load ../lib/cgroups

HCA=/sys/class/infiniband/hca0
PARAMETERS=/sys/module/test_adapter/parameters

teardown() {
	stop_all
	remove_cgroups
	unload_adapter
}

# psns: "SQ_PSN RQ_PSN" of the only QP.
psns() {
	debian-rdma -j resource show qp link hca0/1 | jq -r '.[] | "\(."sq-psn") \(."rq-psn")"'
}

sent_more_than() {
	(($(<$HCA/ports/1/counters/port_xmit_packets) > $1))
}

@test "a QP's PSNs move with its traffic, wrap, and start again after a reset" {
	load_adapter
	start_ready hold-raw qp 1 sq-psn 0xfffff0 rq-psn 5
	echo 100 20 4000 >$HCA/send
	echo 100 7 700 >$HCA/receive
	assert_equal "$(psns) $(<$PARAMETERS/qp_queries)" "4 12 1"
	assert_equal "$(cat $HCA/ports/1/counters/port_{xmit,rcv}_{data,packets} | paste -s)" \
		$'1000\t20\t175\t7'

	echo 100 1000 64 >$HCA/send_rate
	wait_until sent_more_than 100
	echo 100 0 0 >$HCA/send_rate
	assert_equal "$(psns)" "$(($(<$HCA/ports/1/counters/port_xmit_packets) - 16)) 12"

	kill -USR1 "$PID"
	wait_for_line ^reset
	assert_equal "$(psns)" "$((0xfffff0)) 5"
	start_ready hold-raw qp 1 state init
	fails 'not connected' tee $HCA/send <<<"101 1 1"
}

@test "PMA counters stop at all ones, are counted, and can fail" {
	load_adapter
	for name in link_downed symbol_error local_link_integrity_errors; do
		echo 100000 >$HCA/ports/1/counters/$name
		values+=("$(<$HCA/ports/1/counters/$name)")
	done
	assert_equal "${values[*]} $(<$PARAMETERS/pma_reads)" "255 65535 15 3"
	echo 2 >$PARAMETERS/pma_fails
	fails 'Invalid argument' cat $HCA/ports/1/counters/link_downed
	succeeds cat $HCA/ports/1/counters/port_xmit_data
	echo 1 >$PARAMETERS/pma_fails
	fails 'Invalid argument' cat $HCA/ports/1/counters/port_xmit_data
}

@test "mlx5's QP counters have requests and errors, and bytes only if those were on before" {
	load_adapter
	start_ready hold-raw qp 2
	debian-rdma statistic qp bind link hca0/1 lqpn 100
	if offers optional-qp-counters; then
		debian-rdma statistic set link hca0/1 optional-counters rdma_tx_bytes
	else
		succeeds debian-rdma statistic mode supported link hca0/1
		assert_lacks "$output" rdma_tx_bytes
	fi
	debian-rdma statistic qp bind link hca0/1 lqpn 101
	echo 100 3 300 >$HCA/receive
	echo 100 packet_seq_err 2 >$HCA/qp_event
	echo 100 5 500 >$HCA/send
	echo 101 7 700 >$HCA/send
	succeeds debian-rdma -j statistic qp show link hca0/1
	assert_json 'map([.rx_write_requests, .packet_seq_err]) == [[3, 2], [0, 0]]'
	if offers optional-qp-counters; then
		assert_json 'map(.rdma_tx_bytes) == [null, 700]'
		succeeds debian-rdma -j statistic show link hca0/1
		assert_json '.[0].rdma_tx_bytes == 1200'
	else
		assert_lacks "$output" bytes
	fi
}

@test "DEVX objects are charged, and in no listing" {
	load_adapter
	make_cgroups /devx
	start_ready in-cgroup /devx hold-raw devx 5
	assert_cgroup /devx rdma.current hca_object 7 hca0
	succeeds debian-rdma -j resource show hca0
	assert_json '.[0] | [.pd, .cq, .qp, .mr] == [1, 1, 0, 0]'
	stop_all
	assert_cgroup /devx rdma.current hca_object 0 hca0
}

@test "mlx5 on Ethernet has both kinds of GID, virtual functions, and switchdev ports" {
	load_adapter personality=mlx5_roce switchdev=3 vfs=1
	local vf=/sys/class/infiniband/hca1
	assert_equal "$(realpath $vf/device/physfn)" "$(realpath $HCA/device)"
	assert_equal "$(cat $vf/ports/1/gid_attrs/{types,ndevs}/[01] | paste -s)" \
		$'IB/RoCE v1\tRoCE v2\ten1\ten1'
	start_ready hold-raw dev hca1 qp 1
	succeeds debian-rdma -j link show
	assert_json 'map(select(.state == "ACTIVE").netdev) == ["d0", "en0", "en0r0", "en0r1", "en1"]'
	assert_equal "$(find $HCA/ports/*/gids -type f)" ""
	echo 9 >$HCA/ports/1/counters/port_xmit_data
	assert_equal "$(cat $HCA/ports/*/counters/port_xmit_data | paste -s)" $'9\t9\t9'
}

@test "ionic has no PMA, and its counters hold what their present QPs ever sent" {
	load_adapter personality=ionic
	[ ! -e $HCA/ports/1/counters ]
	start_ready hold-raw qp 2
	echo 100 5 500 >$HCA/send
	echo 101 7 700 >$HCA/send
	debian-rdma statistic qp bind link hca0/1 lqpn 100
	debian-rdma statistic qp bind link hca0/1 lqpn 101 cntn 0
	succeeds debian-rdma -j statistic qp show link hca0/1
	assert_json 'map(.tx_rdma_ucast_bytes) == [1200]'
	debian-rdma statistic qp unbind link hca0/1 cntn 0 lqpn 100
	succeeds debian-rdma -j statistic qp show link hca0/1
	assert_json 'map(.tx_rdma_ucast_bytes) == [700]'
}
