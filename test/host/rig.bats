#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # the assertions set $stderr
# The test machinery fails when it should.

load ../lib/helpers

# tally LINE...
tally() {
	printf '%s\n' "$@" >"$BATS_TEST_TMPDIR/run.tap"
	capture "$PROJECT/test/tally" "$BATS_TEST_TMPDIR/run.tap"
	verdict="${lines[-1]}, status $status"
}

@test "a test that fails, skips or never runs counts as failed" {
	tally 1..2 "ok 1 a" "ok 2 b" "exit status 0"
	assert_equal "$verdict" "2 passed, 0 failed, status 0"
	tally 1..5 "ok 1 a" "not ok 2 b" "ok 3 c # skip" "exit status 124"
	assert_equal "$verdict" "1 passed, 4 failed, status 1"
	tally 1..1 "ok 1 a" "exit status 125"
	assert_equal "$verdict" "1 passed, 1 failed, status 1"
	tally 1..1 "ok 1 a"
	assert_equal "$verdict" "1 passed, 1 failed, status 1"
	tally 1..0 "exit status 0"
	assert_equal "$verdict" "0 passed, 0 failed, status 1"
}

# run_tagged TAGS
run_tagged() {
	printf '%s\n' "# bats file_tags=$1" "@""test \"lost\" {" "}" >"$BATS_TEST_TMPDIR/lost.bats"
	"$PROJECT/test/run" -o "$BATS_TEST_TMPDIR" "$BATS_TEST_TMPDIR/lost.bats"
}

@test "a guest test that would never run, or has an unknown need, is refused" {
	fails "unknown tag 'needs:module'" run_tagged needs:module
	fails "unknown tag 'modules'" run_tagged modules
	fails "offers what these tests need" run_tagged needs:modules,needs:unpatched
	fails "offers what these tests need" run_tagged needs:no-contexts
}

@test "a guest passes on output and status, and writes only to the shared directory" {
	cd "$BATS_TEST_TMPDIR"
	mkdir shared
	capture "$PROJECT/test/vm/run" stock-6.12 --share shared -- \
		sh -c 'touch lost shared/kept; ls; echo "it'\''s" >&2; sleep 1000 & exit 3'
	assert_equal "$status $stderr" "3 it's"
	assert_contains "$output" lost
	[ -e shared/kept ]
	[ ! -e lost ]
}

@test "a kernel warning fails a run whose command succeeds" {
	capture "$PROJECT/test/vm/run" stock-6.12 -- sh -c 'echo "<4>WARNING: CPU: 0 PID: 1 at pretend.c" >/dev/kmsg'
	assert_equal "$status" 125
	assert_contains "$stderr" pretend.c
}
