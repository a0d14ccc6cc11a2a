#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The rules of the rdma_ext netlink family, tried on each command in its header.
# bats file_tags=modules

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
