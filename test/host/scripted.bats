#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # the assertions set $stderr
# Replies that need a newer kernel or other hardware, from test/netlink/script.c.

load ../lib/helpers

# kernel_answers <SCRIPT: for a host with one device, mlx5_0, of one port.
kernel_answers() {
	export NETLINK_SCRIPT=$BATS_TEST_TMPDIR/script NETLINK_LOG=$BATS_TEST_TMPDIR/requests
	{
		cat "$PROJECT/test/netlink/names" -
		echo "on GET reply DEV_INDEX 3 DEV_NAME mlx5_0 PORT_INDEX 1 DEV_NODE_TYPE 1"
	} >"$NETLINK_SCRIPT"
}

scripted=(env "LD_PRELOAD=$PROJECT/build/test/netlink/script.so" rdma)
device="DEV_INDEX 3 DEV_NAME mlx5_0"

assert_last_request() {
	assert_equal "$(tail -n 1 "$NETLINK_LOG")" "$1"
}

two_pools() {
	kernel_answers <<-EOF
		on FRMR_POOLS_SET
		on FRMR_POOLS_GET reply $device FRMR_POOLS {
			FRMR_POOL_ENTRY {
				FRMR_POOL_KEY {
					FRMR_POOL_KEY_ATS 1 FRMR_POOL_KEY_ACCESS_FLAGS 10
					FRMR_POOL_KEY_VENDOR_KEY 0x1234567890 FRMR_POOL_KEY_NUM_DMA_BLOCKS 256
					FRMR_POOL_KEY_KERNEL_VENDOR_KEY 7
				}
				FRMR_POOL_QUEUE_HANDLES 20 FRMR_POOL_MAX_IN_USE 9 FRMR_POOL_IN_USE 4
				FRMR_POOL_PINNED_HANDLES 16
			}
			FRMR_POOL_ENTRY {
				FRMR_POOL_KEY {
					FRMR_POOL_KEY_ATS 0 FRMR_POOL_KEY_ACCESS_FLAGS 0
					FRMR_POOL_KEY_VENDOR_KEY 0 FRMR_POOL_KEY_NUM_DMA_BLOCKS 8
				}
				FRMR_POOL_QUEUE_HANDLES 1 FRMR_POOL_MAX_IN_USE 0 FRMR_POOL_IN_USE 0
				FRMR_POOL_PINNED_HANDLES 0
			}
		}
	EOF
}

@test "FRMR pools are listed and filtered" {
	two_pools
	succeeds "${scripted[@]}" res show frmr_pools
	assert_equal "$output" "dev mlx5_0 key 1234567890:100:a:1 queue 20 in_use 4 max_in_use 9 pinned 16 
dev mlx5_0 key 0:8:0:0 queue 1 in_use 0 max_in_use 0 pinned 0 "
	succeeds "${scripted[@]}" -d res show frmr_pools ats 1
	assert_equal "$output" "dev mlx5_0 key 1234567890:100:a:1 ats 1 access_flags 10 vendor_key 78187493520 num_dma_blocks 256 kernel_vendor_key 7 queue 20 in_use 4 max_in_use 9 pinned 16 "
	succeeds "${scripted[@]}" -j res show frmr_pools num_dma_blocks 1-10
	assert_json '. == [{ifindex: 3, ifname: "mlx5_0", key: "0:8:0:0", queue: 1, in_use: 0, max_in_use: 0, pinned: 0}]'
}

@test "FRMR pools are set" {
	two_pools
	succeeds "${scripted[@]}" res set frmr_pools dev mlx5_0 aging 120
	assert_last_request "FRMR_POOLS_SET DEV_INDEX 3 FRMR_POOLS_AGING_PERIOD 120"
	succeeds "${scripted[@]}" res set frmr_pools dev mlx5_0 pinned 1234567890:100:a:1:0 50
	for part in "FRMR_POOLS_SET DEV_INDEX 3 " "PINNED_HANDLES 50" "FRMR_POOL_KEY { " "_ATS 1" \
		"_ACCESS_FLAGS 10" "KEY_VENDOR_KEY 78187493520" "_NUM_DMA_BLOCKS 256"; do
		assert_contains "$(tail -n 1 "$NETLINK_LOG")" "$part"
	done
}

@test "a bad FRMR setting never reaches the kernel" {
	two_pools
	fails 0 "${scripted[@]}" res set frmr_pools dev mlx5_0 aging 0
	for key in 0:8:0:2 0:8:0 0:8:0:0:1 0:8:100000000:0 0:x:0:0; do
		fails "$key" "${scripted[@]}" res set frmr_pools dev mlx5_0 pinned "$key" 1
	done
	assert_lacks "$(<"$NETLINK_LOG")" FRMR_POOLS_SET
}

@test "a kernel without FRMR pools is named as the cause" {
	kernel_answers </dev/null
	fails "Invalid argument" "${scripted[@]}" res show frmr_pools
	assert_contains "$stderr" FRMR
}

@test "a kernel without privileged-qkey is named as the cause" {
	kernel_answers </dev/null
	fails "Invalid argument" "${scripted[@]}" system set privileged-qkey on
	assert_contains "$stderr" "kernel has no privileged-qkey"
}

@test "the summary shows the device's maximum where the kernel sends it" {
	kernel_answers <<-EOF
		on RES_GET reply $device RES_SUMMARY {
			RES_SUMMARY_ENTRY { RES_SUMMARY_ENTRY_NAME qp RES_SUMMARY_ENTRY_CURR 123 RES_SUMMARY_ENTRY_MAX 131072 }
			RES_SUMMARY_ENTRY { RES_SUMMARY_ENTRY_NAME cm_id RES_SUMMARY_ENTRY_CURR 2 }
			RES_SUMMARY_ENTRY { RES_SUMMARY_ENTRY_NAME novel RES_SUMMARY_ENTRY_CURR 5 }
		}
	EOF
	succeeds "${scripted[@]}" res
	assert_equal "$output" "3: mlx5_0: qp 123/131072 cm_id 2 novel 5 "
	succeeds "${scripted[@]}" -j res
	assert_json '. == [{ifindex: 3, ifname: "mlx5_0", qp: 123, "qp-max": 131072, cm_id: 2, novel: 5}]'
}

@test "monitor prints renames and events that it does not know" {
	kernel_answers <<-EOF
		on SYS_GET reply SYS_ATTR_NETNS_MODE 1 SYS_ATTR_MONITOR_MODE 1
		on events
		reply EVENT_TYPE 4 DEV_INDEX 3 DEV_NAME storage0
		reply EVENT_TYPE 5 $device PORT_INDEX 1 NDEV_INDEX 7 NDEV_NAME lan0
		reply EVENT_TYPE 42 DEV_INDEX 3
	EOF
	start "${scripted[@]}" monitor
	wait_for_line UNKNOWN
	assert_equal "$(<"$LOG")" $'[RENAME]\tdev 3 storage0
[NETDEV_RENAME]\tdev 3 mlx5_0 port 1 netdev 7 lan0
[UNKNOWN 0x2a]\tdev 3'
}

@test "auto mode takes and shows optional counters" {
	kernel_answers <<-EOF
		on STAT_SET
		on STAT_GET reply $device PORT_INDEX 1 STAT_MODE 1 STAT_AUTO_MODE_MASK 3 STAT_OPCOUNTER_ENABLED 1
	EOF
	succeeds "${scripted[@]}" stat qp mode
	assert_equal "$output" "link mlx5_0/1 mode qp auto type,pid on optional-counters on "
	succeeds "${scripted[@]}" stat qp set link mlx5_0/1 auto type,pid on optional-counters on
	assert_matches "$(<"$NETLINK_LOG")" "STAT_SET [A-Z0-9_ ]*STAT_AUTO_MODE_MASK 3 STAT_OPCOUNTER_ENABLED 1"
}

# Before Linux 6.10 that attribute is unknown, and most kernels then refuse the request.
@test "only a request for QPs asks for the driver's details" {
	kernel_answers <<<"on STAT_GET on RES_QP_GET"
	succeeds "${scripted[@]}" -dd statistic qp show
	succeeds "${scripted[@]}" -dd statistic mr
	succeeds "${scripted[@]}" resource show qp
	assert_contains "$(<"$NETLINK_LOG")" STAT_GET
	assert_lacks "$(<"$NETLINK_LOG")" DRIVER_DETAILS
	succeeds "${scripted[@]}" -dd resource show qp
	assert_last_request "RES_QP_GET DEV_INDEX 3 DRIVER_DETAILS 1"
}

@test "the kernel's own explanation comes before the error, also at the end of a dump" {
	kernel_answers <<<"on SET error 16 Busy-for-a-reason on RES_MR_GET error 5 Firmware-is-down"
	fails $'Error: Busy-for-a-reason.\nerror: Device or resource busy' \
		"${scripted[@]}" dev set mlx5_0 name other
	fails $'Error: Firmware-is-down.\nerror: Input/output error' "${scripted[@]}" res show mr
}

@test "a kernel without RDMA is named as the cause, with the remedy" {
	kernel_answers <<<"no-socket 93"
	fails "Failed to open NETLINK_RDMA socket" "${scripted[@]}" link
	assert_contains "$stderr" "Protocol not supported"
	assert_contains "$stderr" "modprobe ib_core"
}

@test "each polling context has its own name" {
	kernel_answers <<-EOF
		on RES_CQ_GET reply $device RES_CQ {
			RES_CQ_ENTRY { RES_CQN 0 RES_POLL_CTX 0 } RES_CQ_ENTRY { RES_CQN 1 RES_POLL_CTX 1 }
			RES_CQ_ENTRY { RES_CQN 2 RES_POLL_CTX 2 } RES_CQ_ENTRY { RES_CQN 3 RES_POLL_CTX 3 }
		}
	EOF
	succeeds "${scripted[@]}" -j res show cq
	assert_json 'map(."poll-ctx") == ["SOFTIRQ", "WORKQUEUE", "UNBOUND_WORKQUEUE", "DIRECT"]'
}

@test "the newer link speeds have names" {
	kernel_answers <<<"on PORT_GET reply $device PORT_INDEX 1 CAP_FLAGS $((7 << 42 | 1 << 60))"
	succeeds "${scripted[@]}" -jd link
	assert_json '.[0].caps == ["LINK_SPEED_NDR", "EXTENDED_SPEEDS2", "LINK_SPEED_XDR", "UNKNOWN"]'
}

@test "iova and driver numbers keep their width and sign" {
	kernel_answers <<-EOF
		on RES_MR_GET reply $device RES_MR { RES_MR_ENTRY {
			RES_MRN 0 RES_IOVA 0x7f0012345000
			DRIVER { DRIVER_STRING low DRIVER_S64 -5000000000 DRIVER_STRING high DRIVER_U64 -1
				DRIVER_STRING small DRIVER_S32 4294967291 }
		} }
	EOF
	succeeds "${scripted[@]}" res show mr
	assert_equal "$output" "dev mlx5_0 mrn 0 iova 0x7f0012345000 "
	succeeds "${scripted[@]}" -jdd res show mr
	assert_contains "$output" '"iova":"7f0012345000"'
	assert_contains "$output" '"drv_low":-5000000000,"drv_high":18446744073709551615,"drv_small":-5'
}

@test "a CM ID with an InfiniBand address is listed, in port space IB" {
	local af_ib
	printf -v af_ib '1b00ffff00000000fe80%012d0002c90300a00001%0208d' 0 0
	kernel_answers <<-EOF
		on RES_CM_ID_GET reply $device RES_CM_ID { RES_CM_ID_ENTRY {
			PORT_INDEX 1 RES_CM_IDN 0 RES_STATE 8 RES_PS 0x13f RES_SRC_ADDR $af_ib RES_KERN_NAME srpt
		} }
	EOF
	succeeds "${scripted[@]}" res show cm_id
	assert_contains "$output" "link mlx5_0/1 cm-idn 0 state LISTEN ps IB comm [srpt] "
}

@test "the CM ID states and the capability that Linux 7.3 adds have names" {
	kernel_answers <<-EOF
		on GET reply $device PORT_INDEX 1 CAP_FLAGS 0x20000000000
		on RES_CM_ID_GET reply $device RES_CM_ID {
			RES_CM_ID_ENTRY { RES_CM_IDN 0 RES_STATE 11 RES_KERN_NAME srpt }
			RES_CM_ID_ENTRY { RES_CM_IDN 1 RES_STATE 12 RES_KERN_NAME srpt }
		}
	EOF
	succeeds "${scripted[@]}" -j res show cm_id
	assert_json 'map(.state) == ["ADDRINFO_QUERY", "ADDRINFO_RESOLVED"]'
	succeeds "${scripted[@]}" -jd dev
	assert_json '.[0].caps == ["CC_DMA_BOUNCE"]'
}

@test "a long kernel name is not cut" {
	kernel_answers <<<"on RES_CQ_GET reply $device RES_CQ { RES_CQ_ENTRY { RES_CQN 0 RES_KERN_NAME a_module_with_a_long_name } }"
	succeeds "${scripted[@]}" res show cq
	assert_contains "$output" "comm [a_module_with_a_long_name] "
}

@test "help needs no socket" {
	kernel_answers <<<"no-socket 93"
	for words in "" dev link res sys stat "stat qp" "stat qp set" monitor; do
		# shellcheck disable=SC2086 # several words
		succeeds "${scripted[@]}" $words help
		assert_contains "$output" Usage
	done
}
