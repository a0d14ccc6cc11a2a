# SPDX-License-Identifier: GPL-2.0-only
# Assertions that say what they saw. They cost no process, unlike bats's "run",
# which counts in an emulated guest.

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# capture COMMAND...: set $status, $output, $lines and $stderr.
capture() {
	local file=${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/captured
	status=0
	"$@" >"$file.out" 2>"$file.err" 3>&- || status=$?
	output=$(<"$file.out")
	stderr=$(<"$file.err")
	# shellcheck disable=SC2034 # for the tests
	mapfile -t lines <"$file.out"
}

fail_with_captured() {
	fail "$1" "status: $status" "stdout: ${output:0:2000}" "stderr: ${stderr:0:2000}"
}

# succeeds COMMAND...: status 0 and nothing on stderr.
succeeds() {
	capture "$@"
	[[ $status == 0 && -z $stderr ]] || fail_with_captured "expected success: $*"
}

# fails TEXT COMMAND...: status 1, and TEXT somewhere on stderr.
fails() {
	capture "${@:2}"
	[[ $status == 1 && $stderr == *"$1"* ]] ||
		fail_with_captured "expected status 1 and '$1': ${*:2}"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
	[ "$1" = "$2" ] || fail "expected: '$2'" "     got: '$1'"
}

# assert_contains TEXT PART
assert_contains() {
	[[ $1 == *"$2"* ]] || fail "'$2' is missing from:" "${1:0:2000}"
}

# assert_lacks TEXT PART
assert_lacks() {
	[[ $1 != *"$2"* ]] || fail "'$2' should not be in:" "${1:0:2000}"
}

# assert_matches TEXT REGEX
assert_matches() {
	[[ $1 =~ $2 ]] || fail "'$2' does not match:" "${1:0:2000}"
}

# assert_lines COUNT: of the last captured output.
assert_lines() {
	[ "${#lines[@]}" = "$1" ] || fail "expected $1 lines, got ${#lines[@]}:" "${output:0:2000}"
}

# assert_json [JQ-OPTION...] FILTER: it is true of the last captured output.
assert_json() {
	[ "$(jq "$@" <<<"$output")" = true ] || fail "not true: ${*: -1}" "of: ${output:0:2000}"
}
