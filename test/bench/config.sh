#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Saving and applying the limits of many cgroups, and completion on a busy host.

# shellcheck source=test/bench/lib/bench.bash
. "$(dirname "$0")/lib/bench.bash"

configuration() {
	local count file=$TMPDIR/saved.conf cells
	start_ready hold processes 20 qp "$(sized 5000 500)"
	row cgroups "batch" "apply" "again" "save"
	for count in 10 "$(sized 500 100)" "$(sized 5000 300)"; do
		seq -f "/sys/fs/cgroup/of$count/%g" "$count" | xargs mkdir -p
		seq -f "cgroup set /of$count/%g dev rxe0 hca_object 1" "$count" >"$file"
		RUNS=1 measure rdma -b "$file"
		cells=("$seconds")
		sed -i 's/1$/2/' "$file"
		RUNS=1 measure rdma config apply "$file"
		cells+=("$seconds")
		measure rdma config apply "$file"
		cells+=("$seconds")
		measure rdma config save
		row "$count" "${cells[@]}" "$seconds"
	done

	measure rdma __complete res show ""
	row "complete a keyword" "$seconds"
	measure rdma __complete res show qp lqpn 1
	row "complete a QP" "$seconds"
	measure rdma __complete cgroup set "/of$count/"
	row "complete a cgroup" "$seconds"
}

main() {
	heading "rdma config and completion, in seconds"
	guest stock-6.12 --icount -- configuration
}

run_benchmark "$@"
