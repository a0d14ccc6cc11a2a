# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # guest and test/lib use the variables
# What watches the stress from start to end: the agent and, on a kernel with BPF, a trace and
# "rdma usage" with the probe. What they say is checked against what is known to be true.

JOBS=/system.slice/slurmstepd.scope
# scheduler.c writes a line here for each job.
JOB_NOTES=$TMPDIR/jobs
# For test/lib
BATS_TEST_TMPDIR=$TMPDIR

show_logs() {
	dmesg | grep -A1 'segfault at\|traps:' || true
	echo "The agent's log ends:"
	grep -v '^Job .* has ended\|^The policy is reloaded' "$AGENT_LOG" | tail -n 20
} >&2

# A long trace is too large to keep, so this counts each job's events as they come.
count_events() {
	awk '
		function field(name) {
			if (!match($0, "\"" name "\": ?\"?[^\",}]*"))
				return ""
			text = substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3)
			sub(/^ ?"?/, "", text)
			return text
		}
		/"lost"/ && field("event") == "lost" { lost += field("count") }
		/"slurm:/ { seen[field("job") " " field(field("result") == "ok" ? "event" : "cause")]++ }
		END {
			printf "{\"events\":%d,\"lost\":%d", NR, lost
			for (key in seen)
				printf ",\"%s\":%d", key, seen[key]
			print "}"
		}' "$TMPDIR/events" >"$TMPDIR/counted"
}

start_witnesses() {
	# scheduler.c knows these numbers.
	policy "cgroup set job 'slurm:*' dev all hca_object 16" \
		"cgroup set job 'slurm:*7' dev all hca_object 9"
	# shellcheck disable=SC2119 # it needs no parameter
	start_recording_agent
	offers probe || return 0

	export RDMA_PROBE=always
	mkfifo "$TMPDIR/events"
	start count_events
	counter=$PID
	start rdma -j trace output "$TMPDIR/events"
	tracer=$PID trace_log=$LOG
	wait_for_line '^Tracing has begun'

	start_ready in-cgroup /steady hold qp 70 mr 70 ah 3 srq 2
	holder=$PID
	start rdma -j usage cgroup /steady --interval 2
	reader=$PID readings=$LOG
	wait_for_line '^\['
}

# objects_by_process: the probe gives a process that has moved a row for each cgroup.
objects_by_process() {
	rdma -j usage | jq -c 'group_by([.ifname, .pid]) | map([.[0].ifname, .[0].pid] +
		(map([.ctx, .pd, .cq, .qp, .srq, .mr, .mr_mem]) | transpose | map(add)))'
}

# A tenant's child outlives it for a moment, so the probe reads between two equal listings.
read_at_rest() {
	listed=$(RDMA_PROBE=off objects_by_process)
	probed=$(objects_by_process)
	charged=$(rdma -j cgroup show /stress | jq -c '[map(.hca_handle), map(.hca_object)] | map(add)')
	output=$(rdma -j usage)
	[ "$listed" = "$(RDMA_PROBE=off objects_by_process)" ]
}

# While the last tenants are stopped
check_live_counts() {
	local listed probed charged output
	offers probe || return 0
	wait_until read_at_rest
	assert_equal "$probed" "$listed"
	assert_equal "$(jq -c 'map(select(.cgroup // "" | startswith("/stress"))) |
		[map(.ctx), map(.pd + .cq + .qp + .srq + .mr + .ah + .mw + .other)] | map(add // 0)' \
		<<<"$output")" "$charged"
	echo "probe: as netlink for $(jq length <<<"$probed") owners, and as the tenants' charges, $charged"
}

check_readings() {
	is_running "$reader" || fail "usage has ended:" "$(tail "$readings")"
	stop "$reader" "$holder"
	output=$(grep '^[][,{]' "$readings" | jq -c 'map([.ctx, .qp, .mr, .ah, .srq])' | sort | uniq -c)
	assert_matches "$output" '^ *[0-9]+ \[\[1,70,70,3,2\]\]$'
	echo "probe: a steady process is right in each of $(awk '{ print $1 }' <<<"$output") readings"
}

# Each event of a job is either shown or among the lost.
check_trace() {
	local status=0
	kill "$tracer" || fail "the trace has ended:" "$(tail "$trace_log")"
	wait "$tracer" || status=$?
	wait "$counter"
	output=$(jq -c --slurpfile jobs "$JOB_NOTES" '. as $seen |
		[$jobs[] | .job as $job | .trace | to_entries[] | .value - ($seen["\($job) \(.key)"] // 0)] |
		{ events: $seen.events, lost: $seen.lost, missing: map(select(. > 0)) | (add // 0),
			surplus: map(select(. < 0)) | length }' "$TMPDIR/counted")
	echo "trace: $output"
	assert_json ".surplus == 0 and .missing <= .lost and $status == ([.lost, 1] | min)"
}

# Without the probe the agent reads now and then, so it may miss a job or its peak, but must say so.
# So it must where the kernel has skipped the probe, which may be for no more than half the jobs.
check_history() {
	local exact=false skips=false
	! offers probe || exact=true
	! offers preempts || skips=true
	rdma -j history jobs state "$STATE" >"$TMPDIR/history"
	output=$(jq -c --slurpfile jobs "$JOB_NOTES" --argjson exact $exact --argjson skips $skips '
		def fits($truth): . as $record | .status == "ended" and ($truth | to_entries | all(
			if $exact then $record[.key] == .value or ($skips and $record.partial)
			else $record.partial and ($record[.key] // 0) <= .value end));
		(group_by(.job) | INDEX(.[0].job)) as $records | $jobs[] | .history as $truth |
		.records = ($records[.job] // []) |
		select(.records | (length == 1 or (length == 0 and ($exact | not))) and all(fits($truth)) | not)
	' "$TMPDIR/history")
	[ -z "$output" ] || fail "the history is wrong for $(wc -l <<<"$output") jobs:" "${output:0:4000}"
	output=$(jq -c 'map(select(.job | startswith("slurm:")) | .partial)' "$TMPDIR/history")
	! $skips || assert_json '2 * (map(select(.)) | length) <= length'
	jq -r --slurpfile jobs "$JOB_NOTES" 'map(select(.job | startswith("slurm:"))) as $records |
		"agent: \($jobs | length) jobs got their limit, with \($jobs | map(.history.refusals) | add)" +
		" refusals; \($records | length) records agree, \($records | map(select(.partial)) | length)" +
		" of them partial; \(length - ($records | length)) records of tenants"' "$TMPDIR/history"
}

# Without the probe, it learns of an end at its next reading.
no_job_is_running() {
	[ "$(rdma -j history jobs state "$STATE" status running)" = '[]' ]
}

check_agent() {
	is_running "$AGENT" || { show_logs && fail "the agent has ended"; }
	wait_until rmdir "$CG"/stress/c.scope
	wait_until rmdir "$CG"/stress/a/x.scope
	WAIT_SECONDS=120 wait_until no_job_is_running
	check_history
	kill "$AGENT"
	wait "$AGENT" || { show_logs && fail "the agent has failed"; }
}

# Each job has waited for its limit.
check_agent_log() {
	assert_equal "$(grep -A3 'got ahead' "$AGENT_LOG")" ''
}

check_witnesses() {
	if offers probe; then
		check_readings
		check_trace
	fi
	check_agent
}
