#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The rules of the rdma_ext netlink family, tried on each command in its header.
# bats file_tags=needs:modules
# shellcheck disable=SC2154 # capture sets output, lines and stderr
# shellcheck disable=SC2030,SC2031 # no test reads what another has set

load ../lib/helpers

HEADER=$PROJECT/include/uapi/rdma/rdma_ext.h

# numbers CMD|ATTR [!] PATTERN: the values of the enumerators that match, or do not.
numbers() {
	awk -F '[\t,]' -v prefix="^RDMA_EXT_$1_" -v wanted=$(($# == 2)) -v pattern="^(${*: -1})$" '
		sub(prefix, "", $2) && value++ && ($2 ~ pattern) == wanted { print value - 1 }
	' "$HEADER" | paste -sd ,
}

setup_file() {
	export CHANGES ALL CAPS_GET MEMBERS_GET DEV_INDEX DEVICE
	CHANGES=$(numbers CMD ! '.*_(GET|DESCRIBE)')
	ALL=$(numbers CMD '.*')
	CAPS_GET=$(numbers CMD CAPS_GET)
	MEMBERS_GET=$(numbers CMD MEMBERS_GET)
	DEV_INDEX=$(numbers ATTR DEV_INDEX)
	DEVICE=$DEV_INDEX=$(debian-rdma -j dev show rxe0 | jq '.[0].ifindex')
}

# each_line REGEX: of the captured output, which is not empty.
each_line() {
	local line
	for line in "${lines[@]-}"; do
		assert_matches "$line" "$1"
	done
}

# all_refuse REGEX PART...: every command gives that error, as do or as dump.
all_refuse() {
	local i as_do
	succeeds ext-request "do" "$ALL" "${@:2}"
	as_do=("${lines[@]}")
	succeeds ext-request dump "$ALL" "${@:2}"
	assert_lines "${#as_do[@]}"
	for i in "${!lines[@]}"; do
		assert_matches "${as_do[i]}|${lines[i]}" \
			"^(($1)[^|]*\|(($1).*|EOPNOTSUPP)|EOPNOTSUPP\|($1).*)$"
	done
}

@test "anyone may ask for capabilities, from any namespace" {
	local caps
	succeeds ext-request "do" "$CAPS_GET"
	assert_matches "$output" "^attr $(numbers ATTR CAPS) ([0-9]+).OK$"
	caps=${BASH_REMATCH[1]}
	assert_equal $((caps & 15)) 15
	succeeds unshare --net as-user ext-request "do" "$CAPS_GET" "$DEVICE"
	assert_contains "$output" "attr $(numbers ATTR DEV_CAPS) $caps"
}

@test "an ordinary user and root of a user namespace can change nothing" {
	succeeds as-user ext-request "do" "$CHANGES" "$DEVICE"
	each_line '^EPERM$'
	succeeds unshare --user --map-root-user ext-request "do" "$CHANGES" "$DEVICE"
	each_line '^EPERM$'
	succeeds unshare --user --map-root-user --net ext-request "do" "$CHANGES" "$DEVICE"
	each_line '^EPERM$'
}

@test "root in another network namespace can change nothing on a shared device" {
	succeeds unshare --net ext-request "do" "$CHANGES" "$DEVICE"
	each_line '^EPERM The device belongs to another network namespace$'
	succeeds ext-request "do" "$CHANGES" "$DEVICE"
	assert_lacks "$output" EPERM
}

@test "no change can be had by asking for a dump" {
	succeeds as-user ext-request dump "$CHANGES" "$DEVICE"
	each_line '^EOPNOTSUPP$'
}

@test "in exclusive mode another namespace does not see the device" {
	# Namespaces of earlier tests go away in the background.
	wait_until debian-rdma system set netns exclusive
	capture unshare --net ext-request "do" "$CAPS_GET,$CHANGES" "$DEVICE"
	wait_until debian-rdma system set netns shared
	each_line '^ENODEV No such RDMA device$'
}

@test "every command refuses an unknown device" {
	all_refuse 'ENODEV No such RDMA device' "$DEV_INDEX=999999"
}

@test "every command refuses a malformed request" {
	all_refuse 'EINVAL Unknown attribute' "$DEVICE" 999=1
	all_refuse 'EINVAL Unknown attribute' "$DEVICE" 0=1
	all_refuse 'EINVAL (Unknown|Unsupported) attribute' "$DEVICE" "$(numbers ATTR CAPS):8"
	all_refuse 'EINVAL invalid attribute length' "$DEV_INDEX:1"
	all_refuse 'EINVAL invalid attribute length' "$DEV_INDEX:8"
	all_refuse 'EINVAL bytes leftover' "$DEVICE" "$DEV_INDEX!100"
}

@test "a request that lacks something, or has no known command, is refused" {
	succeeds ext-request "do" "$CHANGES"
	each_line '^EINVAL The request names no device$'
	succeeds ext-request "do" "$CHANGES" "$DEVICE"
	each_line '^EINVAL'
	succeeds ext-request dump "$MEMBERS_GET" "$DEVICE"
	each_line '^EINVAL The request must name one object$'
	succeeds ext-request dump "$MEMBERS_GET" "$DEVICE" "$(numbers ATTR SRQN)=999999"
	each_line '^ENOENT No such object$'
	succeeds ext-request "do" 0,255
	each_line '^EOPNOTSUPP$'
}

# Something for each change to act on: entries 1 and 2, a binding, set 1, and a QP.
furnish() {
	reset_devices
	DEVICE=$DEV_INDEX=$(debian-rdma -j dev show rxe0 | jq '.[0].ifindex')
	start_ready hold qp 1
	succeeds rdma -batch - <<-EOF
		pace alloc dev rxe0 rate 1mbit
		pace alloc dev rxe0 rate 2mbit
		pace bind dev rxe0 index 1 lqpn $(held qp)
		statistic qp create link rxe0/1
	EOF
	FURNISHED=$(state)
}

state() {
	rdma -batch - <<<$'pace show\npace show binding\nresource show counter'
}

@test "changes that root can make are refused to everyone else, and leave no trace" {
	local changes stranger
	furnish
	changes="pace alloc dev rxe0 rate 3mbit
		pace set dev rxe0 index 1 rate 1gbit
		pace free dev rxe0 index 2
		pace bind dev rxe0 index 1 pid $PID
		pace unbind dev rxe0 lqpn $(held qp)
		statistic qp create link rxe0/1
		statistic qp destroy link rxe0/1 cntn 1"
	assert_equal "$(wc -l <<<"$changes")" "$(tr , '\n' <<<"$CHANGES" | wc -l)"
	for stranger in as-user 'unshare --user --map-root-user' 'unshare --net'; do
		# shellcheck disable=SC2086 # a command with its options
		capture $stranger rdma -force -batch - <<<"$changes"
		assert_equal "$(grep -c '^Command failed' <<<"$stderr")" 7
		assert_equal "$(state)" "$FURNISHED"
	done
	succeeds rdma -batch - <<<"$changes"
	reset_devices
}

# refuses REGEX COMMAND [ATTRIBUTE(=NUMBER|:SIZE)]...: on rxe0.
refuses() {
	local part name parts=()
	for part in "${@:3}"; do
		name=${part%[=:]*}
		parts+=("${VALUES[ATTR_$name]}${part#"$name"}")
	done
	succeeds ext-request "do" "${VALUES[CMD_$2]}" "$DEVICE" "${parts[@]}"
	assert_matches "$output" "^$1"
}

@test "a change with a wrong value, or values that clash, is refused and leaves no trace" {
	local -A VALUES
	local name value
	while read -r name value; do
		VALUES[$name]=$value
	done < <(awk -F '[\t,]' 'sub(/^RDMA_EXT_/, "", $2) { print $2, count[substr($2, 1, 3)]++ }' "$HEADER")
	furnish
	refuses ERANGE PACE_ALLOC PACE_RATE:8
	refuses 'EINVAL invalid attribute length' PACE_ALLOC PACE_RATE=8000
	refuses 'ERANGE integer out of range' PACE_ALLOC PACE_RATE:8 PACE_PKTSIZE=65536
	refuses ERANGE PACE_SET PACE_INDEX=1 PACE_RATE:8 PACE_BURST=1
	refuses ERANGE PACE_FREE PACE_INDEX=0
	refuses ERANGE PACE_FREE PACE_INDEX=65538
	refuses ENOENT PACE_FREE PACE_INDEX=3
	refuses 'EINVAL Name one' PACE_BIND PACE_INDEX=2 "LQPN=$(held qp)" "PACE_PID=$PID"
	refuses 'EINVAL Give an index or' PACE_BIND PACE_INDEX=2 "PACE_PID=$PID" PACE_BURST=1
	refuses ERANGE PACE_BIND "LQPN=$(held qp)" PACE_RATE:8
	refuses EOPNOTSUPP PACE_BIND PACE_INDEX=2 LQPN=0x1000001
	refuses ESRCH PACE_BIND PACE_INDEX=2 PACE_PID=0
	refuses ESRCH PACE_BIND PACE_INDEX=2 PACE_PID=0xffffffff
	refuses ENOENT PACE_BIND PACE_INDEX=2 PACE_CGROUP_ID:8
	refuses ENOENT PACE_UNBIND PACE_PID=0
	refuses 'EINVAL The device has no port' COUNTER_SET_NEW PORT_INDEX=0
	refuses 'EINVAL The device has no port' COUNTER_SET_DEL PORT_INDEX=0xffffffff CNTN=1
	refuses 'EINVAL The request names no counter' COUNTER_SET_DEL PORT_INDEX=1
	refuses ENOENT COUNTER_SET_DEL PORT_INDEX=1 CNTN=0
	assert_equal "$(state)" "$FURNISHED"
	reset_devices
}
