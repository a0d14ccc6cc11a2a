# SPDX-License-Identifier: GPL-2.0-only
# For the suites about QP counters.

# hold_traffic OPTION...: start "traffic", and set $SENDERS and $RECEIVERS.
hold_traffic() {
	local senders receivers
	start_ready traffic -H "$@"
	read -r _ _ _ _ senders _ receivers <"$LOG"
	# shellcheck disable=SC2034 # for the suites
	IFS=, read -ra SENDERS <<<"$senders"
	# shellcheck disable=SC2034
	IFS=, read -ra RECEIVERS <<<"$receivers"
	TRAFFIC_RUNS=0
}

traffic_has_run() {
	[ "$(grep -c '^done' "$LOG")" = "$TRAFFIC_RUNS" ]
}

# Let the program that hold_traffic started send its messages once more.
run_traffic() {
	TRAFFIC_RUNS=$((TRAFFIC_RUNS + 1))
	kill -USR1 "$PID"
	wait_until traffic_has_run
}

# values LABEL...: those fields of the last captured text output.
values() {
	local label found=()
	for label; do
		# shellcheck disable=SC2154 # capture sets it
		[[ " $output" =~ \ $label\ ([^ ]+) ]] || fail "no $label in: ${output:0:2000}"
		found+=("${BASH_REMATCH[1]}")
	done
	echo "${found[*]}"
}
