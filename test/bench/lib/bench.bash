# SPDX-License-Identifier: GPL-2.0-only
# What every test/bench/AREA.sh sources. The script defines main, which runs on
# the host, and functions for main to run in guests. Its last line is:
#
#	run_benchmark "$@"

set -euo pipefail
shopt -s inherit_errexit

PROJECT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")
WAIT_SECONDS=1800
# shellcheck source=test/lib/processes.bash
. "$PROJECT/test/lib/processes.bash"
# shellcheck source=test/lib/devices.bash
. "$PROJECT/test/lib/devices.bash"

run_benchmark() {
	"${@:-main}"
}

# guest KERNEL [OPTION...] -- FUNCTION [ARGUMENT...]: the options are test/vm/run's.
guest() {
	local options=("$1" --timeout 3600)
	shift
	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	"$PROJECT/test/vm/run" "${options[@]}" -- env "QUICK=${QUICK-}" "$(realpath "$0")" "${@:2}"
}

# sized FULL SMALL: SMALL with QUICK=1, which checks a benchmark but proves nothing.
sized() {
	if [ "${QUICK-}" ]; then echo "$2"; else echo "$1"; fi
}

# measure COMMAND...: set $seconds to the best of $RUNS runs, or of as many as
# start within $BUDGET seconds, and $peak_kib to their peak memory.
measure() {
	local result
	result=$(stopwatch "${RUNS:-5}" "${BUDGET:-3}" "$@")
	# shellcheck disable=SC2034 # for the benchmarks
	read -r seconds peak_kib <<<"$result"
}

# calc EXPRESSION: in awk's arithmetic.
calc() {
	awk "BEGIN { print $1 }"
}

# ratio A B
ratio() {
	awk "BEGIN { printf \"%.2f\", $1 / $2 }"
}

heading() {
	printf '\n## %s\n\n' "$*"
}

# row LABEL CELL...
row() {
	printf '%-30s' "$1"
	printf ' %10s' "${@:2}"
	echo
}

# goal LABEL VALUE OPERATOR TARGET: test/bench/run lists these again at the end.
goal() {
	local verdict=MISSED
	[ "$(calc "($2 $3 $4)")" = 0 ] || verdict=met
	printf 'goal %-6s %s: %s (%s %s)\n' "$verdict" "$@"
}
