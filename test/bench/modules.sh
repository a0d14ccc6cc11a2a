#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What our modules gain in listings, and what they cost in creating QPs.

# shellcheck source=test/bench/lib/bench.bash
. "$(dirname "$0")/lib/bench.bash"

# time_listings PROGRAM OBJECTS: the seconds for QPs, MRs, SRQs and the summary,
# with that many QPs and MRs, and an SRQ for every 20 QPs.
time_listings() {
	local kind times=()
	start_ready hold qp "$2" mr "$2" srq $(($2 / 20))
	for kind in qp mr srq rxe0; do
		measure "$1" res show "$kind"
		times+=("$seconds")
	done
	echo "${times[*]}"
}

# time_cycles: the seconds to create and destroy QPs, without an SRQ and with one.
time_cycles() {
	local work
	start_ready hold qp "$(sized 5000 100)" srq 10
	for work in qp srq-qp; do
		for _ in 1 2 3; do
			cycle "$work" "$(sized 2000 100)" | tail -n 1
		done | sort -n | head -n 1
	done | xargs
}

KINDS=(qp mr srq summary)

against_stock() {
	local objects stock ours goals=(50 35 200) i
	objects=$(sized 50000 1000)
	heading "$objects QPs and MRs, $((objects / 20)) SRQs: seconds"
	read -ra stock <<<"$(guest stock-6.12 --memory 4096 -- time_listings debian-rdma "$objects")"
	read -ra ours <<<"$(guest modules --memory 4096 -- time_listings rdma "$objects")"
	row '' "${KINDS[@]}"
	row "Debian's rdma, stock" "${stock[@]}"
	row 'ours, our modules' "${ours[@]}"
	for i in "${!goals[@]}"; do
		goal "res show ${KINDS[i]}, Debian's on stock / ours on our modules" \
			"$(ratio "${stock[i]}" "${ours[i]}")" '>=' "${goals[i]}"
	done
}

growth() {
	local objects few many i
	objects=$(sized 13000 200)
	heading 'Ten times the objects, on our modules: seconds'
	read -ra few <<<"$(guest modules --memory 8192 -- time_listings rdma "$objects")"
	read -ra many <<<"$(guest modules --memory 8192 -- time_listings rdma $((objects * 10)))"
	row '' "${KINDS[@]}"
	row "$objects" "${few[@]}"
	row $((objects * 10)) "${many[@]}"
	for i in "${!KINDS[@]}"; do
		goal "${KINDS[i]}, time for ten times the objects" \
			"$(ratio "${many[i]}" "${few[i]}")" '<=' 12
	done
}

# Three percent is less than the noise of a host, so the guest's clock counts instructions.
creation() {
	local labels=('no SRQ' 'with SRQ') stock ours i
	heading 'Creating and destroying QPs: seconds by instruction count'
	read -ra stock <<<"$(guest stock-6.12 --icount -- time_cycles)"
	read -ra ours <<<"$(guest modules --icount -- time_cycles)"
	row '' "${labels[@]}"
	row stock "${stock[@]}"
	row 'our modules' "${ours[@]}"
	for i in "${!labels[@]}"; do
		goal "QP create and destroy, ${labels[i]}, percent slower than stock" \
			"$(calc "(${ours[i]} / ${stock[i]} - 1) * 100")" '<=' 3
	done
}

main() {
	against_stock
	growth
	creation
}

run_benchmark "$@"
