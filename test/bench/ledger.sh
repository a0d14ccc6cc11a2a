#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What the agent and its helpers cost: for each object, on a full host, and over many short jobs.
# shellcheck source=test/bench/lib/bench.bash
. "$(dirname "$0")/lib/bench.bash"

PORT=9315
SLURM=/system.slice/slurmstepd.scope
# The clock jumps while the guest waits for a file of the host's.
WAIT_SECONDS=1000000

start_agent() {
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	start in-cgroup /agent rdma agent listen $PORT state "$TMPDIR/state"
	AGENT=$PID AGENT_LOG=$LOG
	wait_for_line '^The agent is recording'
}

scrape() {
	curl -sSf --noproxy '*' -o "$TMPDIR/scrape" "http://127.0.0.1:$PORT/metrics"
}

# scrape_for SECONDS
scrape_for() {
	local end=$((SECONDS + $1))
	while ((SECONDS < end)); do
		scrape
		sleep 15
	done
}

# sum PROGRAM FILE: over that file of /proc for the agent and each child. It may be a pattern.
sum() {
	local pid
	for pid in "$AGENT" $(pgrep -P "$AGENT"); do
		# shellcheck disable=SC2086
		cat "/proc/$pid"/$2
	done | awk "$1"' END { printf "%.0f\n", sum }'
}

cpu_ns() {
	# shellcheck disable=SC2016
	sum '{ sum += $1 }' 'task/*/schedstat'
}

# kib FIELD: of /proc/PID/status.
kib() {
	sum "/^$1:/ { sum += \$2 }" status
}

# The kernel's memory for the probe's maps.
map_kib() {
	# shellcheck disable=SC2016
	sum '/^map_type/ { is_map = 1 } /^memlock/ && is_map { sum += $2 / 1024 } /^pos/ { is_map = 0 }' 'fdinfo/*'
}

# The most that its cgroup has had at once, in the kernel too. The database is on a tmpfs here.
peak_mib() {
	awk -v peak="$(</sys/fs/cgroup/agent/memory.peak)" \
		'$1 == "shmem" { print (peak - $2) / 2^20 }' /sys/fs/cgroup/agent/memory.stat
}

# cpu_percent SECONDS
cpu_percent() {
	local before began=$SECONDS
	before=$(cpu_ns)
	scrape_for "$1"
	calc "($(cpu_ns) - $before) / ($SECONDS - $began) / 1e7"
}

are_ready() {
	[ "$(grep -c 'ready$' "$TMPDIR/lines")" = "$1" ]
}

show_costs() {
	local pid
	sed -n 's/^rdmatool_reading_\(duration\|age\)_seconds.part="\(.*\)". /\1-of-\2 /p' "$TMPDIR/scrape" |
		while read -r part time; do row "$part, s" "$time"; done
	row KiB peak now 'its own'
	for pid in "$AGENT" $(pgrep -P "$AGENT"); do
		# shellcheck disable=SC2046 # three numbers
		row "$(<"/proc/$pid/comm")" $(awk '/^(VmHWM|VmRSS|RssAnon):/ { print $2 }' "/proc/$pid/status")
	done
	row "the probe's maps, KiB" "$(map_kib)"
	row 'peak of all together, MiB' "$(peak_mib)"
}

full_host() {
	local jobs job cpu
	jobs=$(sized 500 5)
	heading "$jobs jobs with 100 QPs each, scraped every 15 s, $KERNEL (by -icount)"
	mkdir -p "/sys/fs/cgroup$SLURM"
	echo +rdma | tee /sys/fs/cgroup{,/system.slice,$SLURM}/cgroup.subtree_control >/dev/null
	load_adapter personality=mlx5_roce
	eval "mkdir -p /sys/fs/cgroup$SLURM/job_{1..$jobs}/step_0"
	for ((job = 1; job <= jobs; job++)); do
		(echo 0 >"/sys/fs/cgroup$SLURM/job_$job/step_0/cgroup.procs" && exec hold-raw qp 100) &
	done >>"$TMPDIR/lines"
	wait_until are_ready "$jobs"
	start_agent
	row 'at first, % of a CPU' "$(cpu_percent "$(sized 400 15)")"
	show_costs
	cpu=$(cpu_percent "$(sized 1000 15)")
	[ "$(grep -c '^rdmatool_job_running.* 1$' "$TMPDIR/scrape")" = "$jobs" ]
	show_costs
	goal "% of a CPU" "$cpu" '<' 1
	goal "peak of memory, MiB" "$(peak_mib)" '<' 64
}

# By the end of the first tenth, the agent keeps as many ended jobs as it ever will.
many_jobs() {
	local tenth part first_kib began cpu halves=(0 0)
	tenth=$(sized 2000 20)
	heading "$((10 * tenth)) short jobs, $KERNEL (by -icount)"
	mkdir -p "/sys/fs/cgroup$SLURM"
	start_agent
	row jobs 'KiB' "maps' KiB" 'us a job'
	for part in {0..9}; do
		began=$(cpu_ns)
		short-jobs "$SLURM/job_" $((1 + part * tenth)) "$tenth"
		wait_until grep -q "^Job slurm:$(((part + 1) * tenth)) has ended" "$AGENT_LOG"
		scrape_for 1
		cpu=$((($(cpu_ns) - began) / tenth / 1000))
		row $(((part + 1) * tenth)) "$(kib VmRSS)" "$(map_kib)" "$cpu"
		((part != 1)) || first_kib=$(kib VmRSS)
		halves[part / 5]=$((halves[part / 5] + cpu))
	done
	goal "jobs that were logged with their true peaks" \
		"$(grep -c '^Job slurm:.* ctx-peak 1 pd-peak 1$' "$AGENT_LOG")" == $((10 * tenth))
	goal "memory at the end, against that after a fifth" "$(ratio "$(kib VmRSS)" "$first_kib")" '<=' 1.1
	goal "CPU for the second half, against the first" "$(ratio "${halves[1]}" "${halves[0]}")" '<=' 1.2
}

object_cost() {
	local alone watched
	heading "a QP that is made and destroyed on soft RoCE, $KERNEL (by -icount)"
	alone=$(cycle qp 100 100 | tail -n 1)
	start_agent
	# Until it has loaded all of its probe.
	start_ready hold qp 1
	scrape_for 30
	watched=$(cycle qp 100 100 | tail -n 1)
	row 'instructions with no agent' "$(calc "$alone * 1e5")"
	row 'more with the agent' "$(calc "($watched - $alone) * 1e5")"
}

main() {
	guest stock-6.12 --skip-idle -- object_cost
	guest stock-6.12 --memory 4096 --skip-idle -- full_host
	guest stock-6.12 --skip-idle -- many_jobs
}

run_benchmark "$@"
