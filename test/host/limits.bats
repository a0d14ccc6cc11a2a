#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Input at and past the stated limits, under a cap on memory and on processor time.

load ../lib/helpers

# capped MIB ARGUMENT...: by its path, since a sanitized program cannot start under such a cap.
capped() {
	prlimit --as=$(($1 << 20)) --cpu=30 "$PROJECT/build/rdma" "${@:2}"
}

@test "a line of 1 MiB is read, and one without end is refused" {
	succeeds capped 16 -b - < <(printf 'help%1048572s\n' '')
	assert_contains "$output" Usage
	fails "longer than 1048576 bytes" capped 16 -b - < <(printf 'help%1048573s\n' '')
	fails "longer than" capped 16 -f -b - < <(yes "help \\")
	fails "longer than" capped 16 config apply - < <(yes | tr -d '\n')
	fails "NUL byte" capped 16 -b /dev/zero
}

@test "a batch needs no more memory for being long" {
	capped 16 -b - < <(yes "res show qp lqpn 1-5 state rts help" | head -n 100000) >/dev/null
}

@test "a list as long as a line is taken, in any order" {
	succeeds capped 32 -b - < <(echo "res show qp lqpn $(seq -s, 280000 -2 2) help")
}

@test "a configuration file without end is refused" {
	fails "may hold 1000000 settings" capped 512 config apply - dry-run \
		< <(yes "dev set a adaptive-moderation on")
}
