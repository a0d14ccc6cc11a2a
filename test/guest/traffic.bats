#!/usr/bin/env bats
# Which job is sending: usage --interval, top and the metrics.
# shellcheck disable=SC2154 # the helpers set status, output, stderr and screen

load ../lib/helpers
load ../lib/counters
load ../lib/metrics
load ../lib/screen
load ../lib/usage

HCA=/sys/class/infiniband/hca0

teardown() {
	screen_close
	stop_all
	unload_adapter
}

@test "soft RoCE's jobs are ranked by their packets, with no set-up and no privilege" {
	start_ready in-cgroup /slurm/job_1 hold qp 9 state rts
	start_ready in-cgroup /slurm/job_2 traffic -n 0 -x -o write -s 16384
	capture as-user rdma usage by job --interval 1 --count 1
	assert_matches "${lines[0]}" ' job slurm:2 .* tx_pkts [1-9][0-9]* source psn $'
	assert_matches "${lines[1]}" ' job slurm:1 .* tx_pkts 0 source psn $'
	assert_matches "$status $stderr" '^0 Note: rxe0 cannot count bytes|^0 Note: For bytes'
	screen_open 100 20 as-user rdma top by job
	shows '^- +root +slurm:2 .* [1-9][0-9]* psn'
	assert_matches "$screen" 'slurm:2.*slurm:1'
}

@test "packets are in the proportion in which they were sent" {
	local small
	start_ready in-cgroup /slurm/job_1 traffic -H -x -o write -s 4096 -n 500
	small=("$PID" "$LOG")
	start_ready in-cgroup /slurm/job_2 traffic -H -x -o read -s 8192 -n 250 -q 3
	local large=("$PID" "$LOG")
	RDMA_PROBE=off watch_usage by job
	PID=${small[0]} LOG=${small[1]} TRAFFIC_RUNS=0 run_traffic
	PID=${large[0]} LOG=${large[1]} TRAFFIC_RUNS=0 run_traffic
	end_watch
	assert_json 'map(.job)[:2] == ["slurm:2", "slurm:1"] and
		(.[0].tx_pkts / .[1].tx_pkts | . > 2.91 and . < 3.09)'
}

@test "a job whose QPs came or went has no figure, and its neighbour has" {
	start_ready in-cgroup /slurm/job_1 hold qp 1 state rts
	start_ready in-cgroup /slurm/job_2 hold qp 1 state rts
	start_ready in-cgroup /slurm/job_3 hold qp 1 state rts
	start_ready in-cgroup /slurm/job_3 hold qp 1 state rts
	local leaver=$PID
	RDMA_PROBE=off watch_usage by job cgroup /slurm
	stop "$leaver"
	start_ready in-cgroup /slurm/job_2 hold qp 1 state rts
	end_watch
	assert_json 'map([.job, .tx_pkts, .unmeasured]) | sort ==
		[["slurm:1", 0, null], ["slurm:2", null, "changed"], ["slurm:3", null, "changed"]]'
}

# start_sender JOB PACKETS-PER-SECOND [ARGUMENT...]: on the adapter, in packets of 1000 bytes.
start_sender() {
	start_ready in-cgroup "/slurm/job_$1" hold-raw qp 1 "${@:3}"
	echo "$(held qp) $2 1000" >$HCA/send_rate
}

# near EXPECTED: for jq, within 10%. A busy host may stall the guest in the middle of a dump.
near() {
	echo "(. > 0.9 * $1 and . < 1.1 * $1)"
}

# bats test_tags=needs:adapter
@test "mlx5's jobs are ranked at their true rates, in usage, top and the metrics" {
	local personality
	for personality in mlx5_roce mlx5_ib; do
		stop_all
		unload_adapter
		load_adapter personality=$personality
		start_sender 1 20000 mr 5
		start_sender 2 500000 sq-psn 0xfffff0
		succeeds as-user rdma -j usage by job dev hca0 --interval 2 --count 1
		assert_json "map([.job, .source]) == [[\"slurm:2\", \"listed-psn\"], [\"slurm:1\", \"listed-psn\"]] and
			(.[0].tx_pkts | $(near 500000)) and (.[1].tx_pkts | $(near 20000))"
	done
	screen_open 120 20 as-user rdma top by job dev hca0
	shows '^hca0/1 +ACTIVE .* 4\.[0-3] Gbit/s .* 5[0-3][0-9]{4} '
	shows 'slurm:2 .* (49|50)[0-9]{4} listed-psn'
	shows 'slurm:1 .* (19|20)[0-9]{3} listed-psn'
	assert_matches "$screen" 'slurm:2.*slurm:1'
	screen_close

	serve as-user rdma metrics listen "$METRICS_PORT" dev hca0
	has_rate() {
		sleep 1
		scrape && [[ $output =~ per_second\{[^}]*slurm:2\"\}\ (49|50)[0-9]{4}$'\n' ]]
	}
	wait_until has_rate
	assert_matches "$output" 'transmit_rate_partial\{[^}]*slurm:2"\} 1'
}

# bats test_tags=needs:adapter
@test "a wrap that cannot be ruled out, or a reset, gives no figure" {
	load_adapter
	start_ready in-cgroup /slurm/job_1 hold-raw qp 1
	local holder=$PID log=$LOG qp
	qp=$(held qp)
	RDMA_PROBE=off watch_usage dev hca0
	echo "$qp $((2 ** 24 + 5)) 0" >$HCA/send
	end_watch
	assert_json '.[0] | .unmeasured == "wrap" and (has("tx_pkts") | not)'
	RDMA_PROBE=off watch_usage dev hca0
	kill -USR1 "$holder"
	PID=$holder LOG=$log wait_for_line ^reset
	end_watch
	assert_json '.[0] | .unmeasured == "changed" and (has("tx_pkts") | not)'

	# Between two scrapes it wraps, but not in the moment after the second. A server whose readings
	# were slow has no budget left for that third one, so each try has a new server.
	wraps_and_has_rate() {
		serve env RDMA_PROBE=off rdma metrics listen "$METRICS_PORT" dev hca0
		scrape
		echo "$qp $((2 ** 24 + 5)) 0" >$HCA/send
		scrape
		stop "$PID"
		[[ $output =~ transmit_packets_per_second\{[^}]*slurm:1\"\}\ 0 ]]
	}
	wait_until wraps_and_has_rate
}

# bats test_tags=needs:adapter,also:newest
@test "the note's own commands give bytes, on each adapter that can count them" {
	local personality commands
	for personality in mlx5_ib ionic; do
		stop_all
		unload_adapter
		load_adapter personality=$personality
		start_sender 1 1000
		capture rdma usage dev hca0 --interval 0.1 --count 1
		if [ $personality = mlx5_ib ] && ! offers optional-qp-counters; then
			assert_contains "$stderr" "mlx5 does from Linux 6.15"
			continue
		fi
		commands=$(grep -o "'rdma [^']*'" <<<"$stderr" | tr -d "'")
		bash -ec "${commands:?}"
		start_sender 2 50000
		succeeds rdma -j usage by job job slurm:2 --interval 2 --count 1
		assert_json ".[0] | .source == \"counters\" and (.tx | $(near 400000000))"
	done
}

# bats test_tags=needs:adapter
@test "a job that has only DEVX objects does not look empty" {
	load_adapter
	start_ready rdma cgroup exec /slurm/job_1 -- hold-raw devx 40
	start_ready rdma cgroup exec /slurm/job_2 -- hold-raw qp 3
	succeeds rdma -j usage by job dev hca0
	assert_json 'map([.job, .qp, .other]) == [["slurm:1", 0, 40], ["slurm:2", 3, 0]]'
}

# bats test_tags=needs:adapter,needs:probe,once
@test "the idle QP of a job that has DEVX objects does not stand for the job" {
	local use
	load_adapter
	start_ready rdma cgroup exec /slurm/job_1 -- hold-raw qp 1 devx 3
	start_ready rdma cgroup exec /slurm/job_2 -- hold-raw qp 1
	for use in always off; do
		RDMA_PROBE=$use succeeds rdma -j usage by job dev hca0 --interval 0.1 --count 1
		assert_json 'map([.job, .tx_pkts, .unmeasured]) == [["slurm:1", null, "devx"], ["slurm:2", 0, null]]'
		assert_json '.[1].source == "psn"'
	done
}

# bats test_tags=needs:adapter,needs:probe,once
@test "where nothing tells who has DEVX objects, a figure is marked as that of the listed QPs" {
	load_adapter
	start_ready hold-raw qp 1 devx 3
	RDMA_PROBE=off succeeds rdma -j usage pid "$PID" dev hca0 --interval 0.1 --count 1
	assert_json 'map([.other, .tx_pkts, .source]) == [[null, 0, "listed-psn"]]'
	RDMA_PROBE=always succeeds rdma -j usage pid "$PID" dev hca0 --interval 0.1 --count 1
	assert_json 'map([.other, .tx_pkts, .unmeasured]) == [[3, null, "devx"]]'
}

# bats test_tags=needs:modules
@test "counters give bytes, but only if they have all of a job's QPs" {
	start_ready in-cgroup /slurm/job_1 traffic -n 0 -x -w 1
	rdma statistic qp bind link rxe0/1 pid "$PID"
	succeeds rdma -j usage by job job slurm:1 --interval 1 --count 1
	assert_json '.[0] | .source == "counters" and .tx > 8192 * .tx_pkts / 3 and .rx > 0'
	succeeds rdma metrics
	assert_matches "$output" 'qp_statistic\{[^}]*workload="slurm:1",name="rdma_sends"\} [1-9]'
	start_ready in-cgroup /slurm/job_1 traffic -n 0 -x -w 1
	succeeds as-user rdma -j usage by job job slurm:1 --interval 1 --count 1
	assert_json '.[0] | .source == "psn" and .tx_pkts > 0 and (has("tx") | not)'
}

# bats test_tags=needs:modules
@test "usage shows a cap only while it holds the process's QPs" {
	start_ready rdma cgroup exec /capped dev rxe0 rate 500kbit -- hold qp 1 state rts
	local born=$PID
	start_ready hold qp 1 state rts
	echo "$PID" >/sys/fs/cgroup/capped/cgroup.procs
	succeeds rdma -j usage cgroup /capped
	assert_json "map([.pid, .\"rate-max\"]) == [[$born, 500000], [$PID, null]]"
	rdma cgroup unset /capped
}
