#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Every command that reads, through every output: on hosts of odd shapes beside Debian's rdma, and
# at three sizes to see how it grows. Times are by instruction count, so that small ones compare.

# shellcheck source=test/bench/lib/bench.bash
. "$(dirname "$0")/lib/bench.bash"

RUNS=3 BUDGET=1
OURS=(usage "usage by cgroup" cgroup gid doctor metrics "config save")

milliseconds() {
	printf '%.1f' "${1}e3"
}

# timed WORDS [OPTION]: sets $seconds, or empties it if the command has no such output.
timed() {
	local words
	read -ra words <<<"$*"
	seconds=''
	case $* in
	*metrics*-[-j]* | *config*-[-j]*) ;;
	*) measure "${words[@]}" ;;
	esac
}

# against_debian COMMAND...: a row for each, and one goal for the worst.
against_debian() {
	local command option cells worst=0 debian
	row ms Debian text 'Debian -j' JSON table
	for command; do
		cells=()
		for option in '' -j; do
			timed debian-rdma "$command" "$option"
			debian=$seconds
			timed rdma "$command" "$option"
			cells+=("$(milliseconds "$debian")" "$(milliseconds "$seconds")")
			worst=$(calc "($seconds / $debian > $worst ? $seconds / $debian : $worst)")
		done
		timed rdma "$command" --table
		row "$command" "${cells[@]}" "$(milliseconds "$seconds")"
	done
	goal "$shape, the worst of ours / Debian's" "$(ratio "$worst" 1)" '<=' 1
}

begin() {
	stop_all
	shape=$1
	heading "$shape"
}

shapes() {
	local n
	ulimit -n 1000000
	begin "10 objects of each kind"
	start_ready hold ctx 10 pd 10 cq 10 qp 10 mr 10 srq 10 cm_id 10 state mixed
	against_debian dev link res sys stat "stat "{mr,qp,"qp mode",mode} \
		"res show "{qp,cm_id,cq,mr,pd,ctx,srq}

	n=$(sized 10000 100)
	begin "a batch of $n lines"
	start_ready hold qp 10
	for ((; n; n -= 4)); do
		printf '%s\n' link "link show rxe0/1" "res show rxe0" "res show qp link rxe0/1 lqpn 30"
	done >/run/batch
	against_debian "-b /run/batch"

	begin "MRs with sparse ids"
	start_ready hold mr "$(sized 2000 100)" mr-gap 40
	against_debian "res show mr"

	begin "thousands of CM IDs"
	start_ready hold cm_id "$(sized 5000 100)"
	against_debian "res show cm_id"

	begin "64 devices"
	load_adapter devices=64
	against_debian dev link res stat "stat "{qp,"qp mode",mode} "res show "{qp,pd}
	unload_adapter

	n=$(sized 2000 20)
	begin "$n owners"
	start_ready hold processes "$n" qp $((n * 2)) mr "$n" state mixed
	against_debian "res show "{qp,mr,ctx}
}

# each_output COMMAND...: a line of "SECONDS COMMAND" for each, through each output.
each_output() {
	local command option
	for command; do
		for option in '' -j --table; do
			timed rdma "$command" "$option"
			[ -z "$seconds" ] || echo "$seconds $command $option"
		done
	done
}

with_objects() {
	start_ready in-cgroup /job hold qp "$1" mr "$1" srq $(($1 / 20 + 1)) state mixed
	rdma stat qp bind link rxe0/1 pid "$PID" >/dev/null
	each_output res "res show "{qp,mr,srq,counter} "-d res show qp" "res show qp --sort -lqpn" \
		"res show qp cgroup /job" "stat "{qp,mr} "${OURS[@]}"
}

# once LABEL COMMAND...: the same for a change, which cannot be repeated.
once() {
	RUNS=1 measure "${@:2}"
	echo "$seconds $1"
}

# Each job is a process in a cgroup of its own, with a limit and two caps.
with_jobs() {
	local pid index n=0
	ulimit -n 1000000
	seq -f /sys/fs/cgroup/jobs/%g "$1" | xargs mkdir -p
	seq "$1" | sed 's|.*|cgroup set /jobs/& dev rxe0 hca_object 99 rate &mbit|' >/run/limits
	once "batch: limit and cap each" rdma -b /run/limits
	sed -i 's/mbit/kbit/' /run/limits
	once "config apply: change each cap" rdma config apply /run/limits

	start_ready hold processes "$1" qp $(($1 * 2)) mr "$1" state mixed
	index=$(rdma -j pace alloc dev rxe0 rate 1gbit | jq '.[].index')
	for pid in $(rdma -j res show ctx | jq '.[].pid'); do
		n=$((n + 1))
		echo "$pid" >"/sys/fs/cgroup/jobs/$n/cgroup.procs"
		echo "pace bind dev rxe0 index $index pid $pid"
	done >/run/bindings
	once "batch: pace each process" rdma -b /run/bindings
	each_output "-d res show qp" pace "pace show binding" "usage by job" "${OURS[@]}"
}

# growth FUNCTION HEADING SIZE SIZE SIZE: the last two sizes give the growth.
growth() {
	local size times=() table=$PROJECT/build/bench/sweep.$1
	for size in "${@:3}"; do
		times+=("$table.$size")
		guest modules --icount --memory 8192 -- "$1" "$size" >"${times[-1]}"
	done
	heading "$2, on our modules"
	printf '%-36s %10s %10s %10s %10s\n' ms "${@:3}" growth
	awk '
		{ seconds[FNR, file += FNR == 1] = $1; $1 = "" }
		file == 3 {
			growth = seconds[FNR, 3] / seconds[FNR, 2]
			printf "%-36s %10.1f %10.1f %10.1f %10.1f\n", substr($0, 2), seconds[FNR, 1] * 1e3,
				seconds[FNR, 2] * 1e3, seconds[FNR, 3] * 1e3, growth
		}' "${times[@]}" | tee "$table"
	goal "$2, the worst growth for $(($5 / $4)) times as many" \
		"$(awk '{ print $NF }' "$table" | sort -n | tail -n 1)" '<=' "$(calc "1.2 * $5 / $4")"
}

main() {
	mkdir -p "$PROJECT/build/bench"
	guest stock-6.12 --icount --memory 8192 -- shapes
	growth with_objects "QPs and MRs" 10 "$(sized 5000 100)" "$(sized 130000 2600)"
	growth with_jobs "Capped jobs" 10 "$(sized 200 20)" "$(sized 2000 200)"
}

run_benchmark "$@"
