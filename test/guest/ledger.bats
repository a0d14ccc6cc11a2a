#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What the agent records and serves. Loading its probe is slow in a guest, so the tests share one.
# shellcheck disable=SC2154 # capture sets output

# bats file_tags=needs:probe
load ../lib/helpers
load ../lib/ledger

setup_file() {
	export STATE=$BATS_FILE_TMPDIR/state
	start_ledger
	STARTED=()
}

teardown() {
	stop_all
	unload_adapter
	remove_cgroups
}

teardown_file() {
	stop "$AGENT"
	reset_devices
}

@test "jobs that are soon gone have their true peaks, also if they are killed" {
	# It would miss them if it looked.
	kill -STOP "$AGENT"
	in_job 1 cycle qp 3 20 >/dev/null
	hold_in_job 2 hold qp 5 mr 3 mr-size 8192 ah 2 srq 1
	start_ready in-cgroup "$JOBS/job_2/step_1" hold qp 4 mr 1
	kill -KILL "${STARTED[@]}"
	stop_all
	end_job 1
	end_job 2
	kill -CONT "$AGENT"

	history_of jobs job slurm:1,slurm:2
	assert_json 'all(.status == "ended" and (.partial | not) and .end > .start and .ifname == "rxe0")'
	assert_json 'sort_by(.job) | map([."ctx-peak", ."pd-peak", ."qp-peak", ."mr-peak", ."mr_mem-peak"]) ==
		[[1, 2, 20, 1, 64], [2, 2, 9, 4, 28672]]'
	assert_json 'map(select(.job == "slurm:2") | [."ah-peak", ."srq-peak", has("tx_bytes")]) == [[2, 1, false]]'
	assert_matches "$(grep '^Job slurm:1 ' "$AGENT_LOG")" \
		'^Job slurm:1 has ended: user root dev rxe0 duration [^ ]+ ctx-peak 1 .* qp-peak 20 mr_mem-peak 64$'
}

@test "an object that the kernel refuses to destroy is still counted" {
	in_job 11 provoke busy-pd count 3
	history_of jobs job slurm:11
	assert_json 'map([."pd-peak", .failures, .partial]) == [[2, 3, false]]'
}

# bats test_tags=once
@test "a job that re-registers an MR is partial" {
	in_job 12 cycle move-mr 1 1 >/dev/null
	history_of jobs job slurm:12
	assert_json 'map([."mr-peak", .partial]) == [[1, true]]'
}

# How often the kernel has skipped a program of the probe's.
skipped_runs() {
	pgrep -x rdma-probe | sed 's|.*|/proc/&/fdinfo|' | xargs grep -rh ^recursion_misses |
		awk '{ sum += $2 } END { print sum }'
}

# kill_four_and_skip RUNS: true once more than that many have been skipped.
kill_four_and_skip() {
	for _ in {1..4}; do
		hold_in_job 10 hold qp 50 ah 500
	done
	kill -KILL "${STARTED[@]}"
	stop_all
	(($(skipped_runs) > $1))
}

# bats test_tags=needs:preempts
@test "processes that preempt each other inside the probe are counted whole" {
	# The kernel runs no kprobe on a CPU while the agent's counts are read there.
	kill -STOP "$AGENT"
	wait_until kill_four_and_skip $(($(skipped_runs) + 100))
	kill -CONT "$AGENT"
	# A count that had not gone back to 0 would show in these peaks.
	hold_in_job 10 hold ctx 5 qp 201 ah 2001
	history_of jobs job slurm:10
	assert_json 'map([."ctx-peak", ."qp-peak", ."ah-peak", .partial]) == [[5, 201, 2001, false]]'
}

# bats test_tags=once
@test "a job that nests its cgroups very deep is counted whole" {
	in-cgroup "$JOBS/job_19$(printf '/d%.0s' {1..40})" cycle qp 1 6 >/dev/null
	history_comes_to 'map([."qp-peak", .partial // false]) == [[6, false]]' jobs job slurm:19
}

# bats test_tags=once
@test "a refusal is counted, and is an event with its cause; the keeper's PD is not counted" {
	make_cgroups /system.slice "$JOBS" "$JOBS/job_3"
	capture rdma cgroup set "$JOBS/job_3" dev rxe0 hca_object 5
	keeper_charges "$JOBS/job_3"
	assert_equal "$charges" 1
	history_of jobs job slurm:3
	assert_json '. == []'
	capture in_job 3 hold qp 9
	history_comes_to 'map([.status, ."pd-peak", ."qp-peak", .failures, .refusals]) ==
		[["running", 1, 3, 1, 1]]' jobs job slurm:3
	history_of events job slurm:3
	assert_json 'map([.event, .cause, .comm]) == [["create_qp", "cgroup-limit", "hold"]]'
	assert_json '.[0].detail | contains("limit hca_object max 5")'
}

# bats test_tags=once
@test "a job of Slurm 26.05 is recorded under the id that it gets later" {
	local job=$JOBS/s5K1KKYAYG5D00
	start_ready in-cgroup "$job"/step_0/user hold qp 1
	history_comes_to 'length == 1' jobs job slurm:s5K1KKYAYG5D00
	start bash -c 'exec -a "slurmstepd: [70.0]" sleep infinity'
	wait_until grep -qa '^slurmstepd' "/proc/$PID/cmdline"
	mkdir "$CG$job"/step_0/slurm
	echo "$PID" >"$CG$job"/step_0/slurm/cgroup.procs
	history_comes_to 'map(."qp-peak") == [1]' jobs job slurm:70
}

# bats test_tags=once
@test "a QP's error has its peer; ports that flap and devices that go are events" {
	in_job 4 provoke no-answer
	history_comes_to 'map([.event, .peer]) == [["qp_error", "192.0.2.1"]]' events job slurm:4
	add_rxe 1
	scrape
	ip link set d1 down
	history_comes_to 'any(.event == "port_err" and .ifname == "rxe1")' events
	ip link set d1 up
	history_comes_to 'any(.event == "port_active" and .ifname == "rxe1")' events
	wait_until page_has 'port_state{device="rxe1"'
	ip link delete d1
	history_comes_to 'any(.event == "device_lost" and .ifname == "rxe1")' events
}

# bats test_tags=needs:optional-qp-counters,needs:adapter
@test "a job's traffic is whole though its counters were freed, and its series outlast it" {
	load_adapter personality=mlx5_ib
	succeeds rdma statistic set link hca0/1 optional-counters rdma_tx_bytes,rdma_rx_bytes,rdma_tx_packets,rdma_rx_packets
	succeeds rdma statistic qp set link hca0/1 auto pid on optional-counters on
	hold_in_job 5 hold-raw qp 1
	echo "$(held qp) 10 5000" >/sys/class/infiniband/hca0/send
	scrape
	history_comes_to '.[0].tx_bytes == 5000' jobs job slurm:5
	echo "$(held qp) 1 30" >/sys/class/infiniband/hca0/send
	stop_all
	# This process is never read.
	kill -STOP "$AGENT"
	hold_in_job 5 hold-raw qp 1
	echo "$(held qp) 2 700" >/sys/class/infiniband/hca0/send
	echo "$(held qp) packet_seq_err 4" >/sys/class/infiniband/hca0/qp_event
	stop_all
	end_job 5
	kill -CONT "$AGENT"

	history_of jobs job slurm:5 since 1h
	assert_json 'map([.tx_bytes, ."window-tx_bytes", .tx_pkts, .errors, .partial == true]) == [[5730, 5730, 13, 4, false]]'
	scrape
	assert_job_metric 5 transmit_bytes_total 5730
	assert_job_metric 5 running 0
}

# bats test_tags=needs:modules
@test "a job's record has what it sent under a cap, and how long that held it back" {
	make_cgroups /system.slice "$JOBS" "$JOBS/job_6"
	succeeds rdma statistic qp set link rxe0/1 auto pid on
	succeeds rdma cgroup set "$JOBS/job_6" dev rxe0 rate 1mbit
	succeeds in_job 6 traffic -n 40 -s 4096
	history_comes_to '.[0] | .held > 0 and .tx_bytes > 40 * 4096 and .tx_bytes == .rx_bytes' jobs job slurm:6
	succeeds rdma cgroup unset "$JOBS/job_6" dev rxe0 rate
	succeeds rdma statistic qp set link rxe0/1 auto off
}

# bats test_tags=once
@test "the port belongs to a child with no privilege, which is replaced if it dies" {
	local child
	child=$(pgrep -P "$AGENT" -x rdma-exporter)
	assert_equal "$(ss -Hltnp "sport = $METRICS_PORT" | grep -o 'pid=[0-9]*')" "pid=$child"
	output=$(tr -s '\t\n' '  ' <"/proc/$child/status")
	assert_matches "$output" 'Uid:( 65534){4} Gid:( 65534){4} FDSize: [0-9]+ Groups: NS'
	assert_matches "$output" 'CapPrm: 0+ CapEff: 0+ .*CapAmb: 0+ NoNewPrivs: 1'
	assert_lacks "$(ls -l "/proc/$child/fd")" history

	kill -KILL "$child"
	hold_in_job 7 hold ah 3
	# Only the probe sees address handles.
	wait_until page_has '"slurm:7",kind="ah"} 3'
	assert_job_metric 7 running 1
	succeeds promtool check metrics < <(grep '^\(# [A-Z]* \)\?rdmatool_\(job\|history\)' <<<"$output")
}

# bats test_tags=once
@test "a job that fails in a loop is muted and marked, and the next is still heard" {
	start in-cgroup "$JOBS/job_8" provoke bad-access count 1000000000
	history_comes_to 'any(.event == "muted")' events job slurm:8
	stop_all
	history_of jobs job slurm:8
	assert_json '.[0] | .partial and .failures >= 1000'
	in_job 9 provoke bad-access count 3
	history_comes_to 'map(.failures) == [3]' jobs job slurm:9
}

# bats test_tags=once
@test "a job that floods the agent costs the others none of their failures" {
	kill -STOP "$AGENT"
	in_job 20 provoke bad-access count 4000
	in_job 21 provoke bad-access count 3
	in_job 22 provoke bad-access count 50
	kill -CONT "$AGENT"
	history_comes_to 'any(.event == "lost")' events
	history_of jobs job slurm:20,slurm:21,slurm:22
	assert_json 'sort_by(.job) | map(.partial == true) == [true, false, true] and .[1].failures == 3'
}

# bats test_tags=once
@test "a call that the probe cannot read makes only its own job partial; a loop of them is muted" {
	hold_in_job 25 hold qp 1
	in_job 26 provoke unreadable-call
	start in-cgroup "$JOBS/job_27" provoke unreadable-call count 1000000000
	history_comes_to 'any(.event == "muted")' events job slurm:27
	history_of jobs job slurm:25,slurm:26,slurm:27
	assert_json 'sort_by(.job) | map(.partial) == [false, true, true]'
}

# bats test_tags=once,slow
@test "a job whose failure was lost is partial, though it ended long before that was known" {
	local step
	kill -STOP "$AGENT"
	in_job 23 provoke bad-access count 2000
	for step in {1..340}; do
		in-cgroup "$JOBS/job_23/step_$step" provoke bad-access count 5
	done
	in_job 24 provoke bad-access
	end_job 24
	local ended=$SECONDS
	wait_until eval "((SECONDS > $ended + 2))"
	kill -CONT "$AGENT"
	history_comes_to 'map([.failures, .partial]) == [[0, true]]' jobs job slurm:24
}
