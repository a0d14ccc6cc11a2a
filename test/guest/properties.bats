#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What holds for every listing, checked on a mixed host against test/lib/properties.jq.
# bats file_tags=needs:modules,needs:adapter

load ../lib/helpers
load ../lib/cgroups

LISTINGS=("res show "{qp,cm_id,cq,mr,pd,ctx,srq,counter} gid)

setup_file() {
	load_adapter
	mkdir "$CG"/{a,b}.service
	start_ready in-cgroup /a.service hold name one qp 6 srq 2 mr 3 cm_id 2 state mixed mr-size 512
	rdma stat qp bind link rxe0/1 pid "$PID" >/dev/null
	start_ready in-cgroup /b.service as-user hold name two qp 2 type ud mr 1 mr-size 64 state rts
	start_ready in-cgroup /b.service hold-raw qp 2 srq 1 port 2
}

teardown_file() {
	reset_devices
	remove_cgroups
}

teardown() {
	:
}

ask() {
	jq -L "$PROJECT/test/lib" "include \"properties\"; $1" "${@:2}"
}

@test "text, JSON and the table agree on every record" {
	local listing
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' "${LISTINGS[@]}" >commands
	rdma -d -j -b commands >json
	for listing in "${LISTINGS[@]}"; do
		# shellcheck disable=SC2086 # the words of a command
		printf '%s\n\f%s\f' "$(rdma -d $listing)" "$(rdma -d $listing --table)"
	done >others
	# shellcheck disable=SC2016 # jq's variables
	succeeds ask '($others | split("\f") | map(rtrimstr("\n"))) as $other | to_entries[] | .key as $i |
		.value | select(length == 0 or (text_agrees($other[2 * $i]) and
		table_agrees($other[2 * $i + 1]) | not)) | $other[2 * $i:2 * $i + 2][]' -rs --rawfile others others <json
	assert_equal "$output" ""
	assert_equal "$(jq -s length json)" "${#LISTINGS[@]}"
}

@test "a filter on any field selects what jq does" {
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' "${LISTINGS[@]}" | rdma -d -j -b - >json
	# shellcheck disable=SC2016 # jq's variables
	ask '[to_entries[] | .key as $i | .value | filters[] | .words |= "\($ARGS.positional[$i]) \(.)"]' \
		-s <json >expected --args "${LISTINGS[@]}"
	jq -r '.[].words' expected | rdma -d -j -b - >selected
	# shellcheck disable=SC2016
	succeeds jq -r --slurpfile selected selected \
		'length, (to_entries[] | select(.value.selects != $selected[.key]) | .value.words)' expected
	assert_matches "$output" '^[0-9]{3}$'
}
