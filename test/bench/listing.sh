#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Listing objects on Debian's 6.12: its rdma, the floor, and ours.

# shellcheck source=test/bench/lib/bench.bash
. "$(dirname "$0")/lib/bench.bash"

SMALL=10 MEDIUM=$(sized 5000 110) LARGE=$(sized 50000 300) HUGE=$(sized 130000 400)
MANY_OWNERS=$(sized 500 20)
# Each holder also has a context and a PD, and the SRQ dump walks every QP, so
# in this order no kind is measured with another's extras.
KINDS=(ctx pd cq srq cm_id mr qp)
declare -A SPEED_UP_GOAL=([qp]=10 [mr]=8)
TAPE=(env "LD_PRELOAD=$PROJECT/build/test/netlink/tape.so")
tapes=$PROJECT/build/bench/tapes

milliseconds() {
	printf '%.1f' "${1}e3"
}

# compare KIND: one row. Leaves the seconds in $debian, $floor, $text and $json.
compare() {
	local listing=(res show "$1") peaks=()
	BUDGET=1 measure debian-rdma "${listing[@]}"
	debian=$seconds peaks+=("$peak_kib")
	measure drain "$1"
	floor=$seconds
	measure rdma "${listing[@]}"
	text=$seconds peaks+=("$peak_kib")
	measure rdma -j "${listing[@]}"
	json=$seconds peaks+=("$peak_kib")
	BUDGET=1 measure rdma "${listing[@]}" --table
	row "$1" "$(milliseconds "$debian")" "$(milliseconds "$floor")" "$(milliseconds "$text")" \
		"$(milliseconds "$json")" "$(milliseconds "$seconds")" "$(ratio "$debian" "$text")" \
		"${peaks[@]}" "$peak_kib"
}

# listing_goals KIND OWNERS: from what compare left.
listing_goals() {
	local what="$LARGE of $1, owned by $2"
	goal "$what, Debian's / ours" "$(ratio "$debian" "$text")" '>=' "${SPEED_UP_GOAL[$1]}"
	goal "$what, text / floor" "$(ratio "$text" "$floor")" '<=' 1.2
	goal "$what, JSON / floor" "$(ratio "$json" "$floor")" '<=' 1.3
}

one_qp() {
	local lqpn
	# Every other QP has a port, and so does this one.
	lqpn=$(grep '^qp ' "$LOG" | sed -n "$((LARGE / 2 & ~1))s/^qp //p")
	BUDGET=1 measure debian-rdma res show qp lqpn "$lqpn"
	debian=$seconds
	measure rdma res show qp lqpn "$lqpn"
	row "qp lqpn N" "$(milliseconds "$debian")" - "$(milliseconds "$seconds")"
	goal "one QP of $LARGE, Debian's / ours" "$(ratio "$debian" "$seconds")" '>=' 100
}

peak_memory() {
	start_ready hold qp $((HUGE - LARGE)) state mixed
	RUNS=1 measure rdma res show qp
	goal "peak MiB at $HUGE QPs, text" "$(ratio "$peak_kib" 1024)" '<' 32
	RUNS=1 measure rdma -j res show qp
	goal "peak MiB at $HUGE QPs, JSON" "$(ratio "$peak_kib" 1024)" '<' 32
}

# listings COUNT OWNERS. Nothing is destroyed, which would take longer than a new guest.
listings() {
	local count=$1 owners=$(($2 < $1 ? $2 : $1)) kind
	ulimit -n 1000000
	echo 1024 65535 >/proc/sys/net/ipv4/ip_local_port_range

	heading "$count of each kind, owned by $owners"
	row '' Debian floor text JSON table speed-up Debian text JSON table
	row '' ms ms ms ms ms '' KiB KiB KiB KiB
	for kind in "${KINDS[@]}"; do
		start_ready hold processes "$owners" "$kind" "$count" state mixed
		if [ "$count" = "$LARGE" ] && [ "${SPEED_UP_GOAL[$kind]-}" ]; then
			BUDGET=5 compare "$kind"
			listing_goals "$kind" "$owners"
		else
			BUDGET=1 compare "$kind"
		fi
		[ "$count" = "$LARGE" ] || [ "$owners" != 1 ] ||
			NETLINK_RECORD=/run/share/$kind.$count "${TAPE[@]}" rdma res show "$kind" >/dev/null
	done
	if [ "$count" = "$LARGE" ] && [ "$owners" = 1 ]; then
		one_qp
		peak_memory
	fi
}

idle() {
	local object
	heading "An idle host: ms by instruction count"
	row '' Debian ours
	for object in link dev res; do
		RUNS=20 measure debian-rdma "$object"
		debian=$seconds
		RUNS=20 measure rdma "$object"
		row "$object" "$(calc "$debian * 1000")" "$(calc "$seconds * 1000")"
		goal "idle $object, ours / Debian's" "$(ratio "$seconds" "$debian")" '<=' 1.1
	done
}

# instructions KIND COUNT [OPTION]
instructions() {
	NETLINK_REPLAY=$tapes/$1.$2 "${TAPE[@]}" valgrind -q --tool=callgrind \
		--callgrind-out-file="$tapes/$1.$2${3-}.callgrind" \
		"$PROJECT/build/rdma" res show "$1" "${@:3}" >/dev/null
	sed -n 's/^summary: //p' "$tapes/$1.$2${3-}.callgrind"
}

# The difference between two sizes leaves out the cost of starting.
instructions_per_row() {
	local kind option cells few many
	heading "Instructions for each row, on recorded replies outside the guest"
	row '' text JSON table
	for kind in "${KINDS[@]}"; do
		cells=()
		for option in '' -j --table; do
			few=$(instructions "$kind" "$SMALL" ${option:+"$option"})
			many=$(instructions "$kind" "$MEDIUM" ${option:+"$option"})
			cells+=($(((many - few) / (MEDIUM - SMALL))))
		done
		row "$kind" "${cells[@]}"
	done
}

main() {
	local count owners
	mkdir -p "$tapes"
	guest stock-6.12 --icount -- idle
	for count in "$SMALL" "$MEDIUM" "$LARGE"; do
		for owners in 1 "$MANY_OWNERS"; do
			guest stock-6.12 --memory 8192 --share "$tapes" -- listings "$count" "$owners"
		done
	done
	instructions_per_row
}

run_benchmark "$@"
