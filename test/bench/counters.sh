#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What QP counters cost the data path, and how listing them scales.

# shellcheck source=test/bench/lib/bench.bash
. "$(dirname "$0")/lib/bench.bash"

CASES=("write 65536 100" "read 65536 100" "send 4096 1000" "send 64 4000")

has_run() {
	[ "$(grep -c '^done' "$LOG")" = "$1" ]
}

# send_times bound|unbound: for each case, the best of five runs in microseconds.
send_times() {
	local case operation size messages sender receiver run
	for case in "${CASES[@]}"; do
		read -r operation size messages <<<"$case"
		start_ready traffic -H -x -o "$operation" -s "$size" -n "$(sized "$messages" 20)"
		read -r _ _ _ _ sender _ receiver <"$LOG"
		[ "$1" = unbound ] || rdma statistic qp bind link rxe0/1 lqpn "$sender,$receiver"
		for run in 1 2 3 4 5; do
			kill -USR1 "$PID"
			# Polling during the run would be counted in it.
			sleep 0.5
			wait_until has_run "$run"
		done
		awk '/^done/ { print $NF }' "$LOG" | sort -n | sed -n 1p
		stop_all
	done
}

throughput() {
	local stock unbound bound i share
	mapfile -t stock < <(guest stock-6.12 --icount -- send_times unbound)
	mapfile -t unbound < <(guest modules --icount -- send_times unbound)
	mapfile -t bound < <(guest modules --icount -- send_times bound)

	heading "Soft RoCE throughput in % of stock, on a clock that counts instructions"
	row "operation, bytes" unbound bound
	for i in "${!CASES[@]}"; do
		row "${CASES[i]% *}" "$(ratio "100 * ${stock[i]}" "${unbound[i]}")" \
			"$(ratio "100 * ${stock[i]}" "${bound[i]}")"
	done
	for i in "${!CASES[@]}"; do
		share=$(ratio "100 * ${stock[i]}" "${bound[i]}")
		goal "bound counter, ${CASES[i]% *}, % of stock" "$share" '>=' 97
	done
}

# add_counters COUNT: that many more, each with 50 new QPs.
add_counters() {
	start_ready hold qp $((50 * $1))
	held qp | xargs -n 50 | tr ' ' , | sed 's|^|statistic qp bind link rxe0/1 lqpn |' |
		rdma -batch -
}

listing() {
	local commands=("statistic qp show" "-j statistic qp show" "resource show counter" "statistic show")
	local large small command before=() i=0
	large=$(sized 1000 20)
	small=$((large / 10))

	add_counters "$small"
	for command in "${commands[@]}"; do
		# shellcheck disable=SC2086 # words
		measure rdma $command
		before+=("$seconds")
	done
	add_counters $((large - small))

	heading "Listing counters of 50 QPs each, in seconds on a clock that counts instructions"
	row counters "$small" "$large" ratio
	for command in "${commands[@]}"; do
		# shellcheck disable=SC2086 # words
		measure rdma $command
		row "$command" "${before[i]}" "$seconds" "$(ratio "$seconds" "${before[i]}")"
		goal "$command, ten times the counters and QPs" "$(ratio "$seconds" "${before[i]}")" '<=' 12
		i=$((i + 1))
	done
}

main() {
	throughput
	guest modules --icount --memory 4096 -- listing
}

run_benchmark "$@"
