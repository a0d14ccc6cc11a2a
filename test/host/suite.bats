#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # the assertions set $output and $stderr
# Which systems the targets that need Debian accept, and what they say on others.

load ../lib/helpers

# pretend LINE...: the lines of os-release.
pretend() {
	export OS_RELEASE=$BATS_TEST_TMPDIR/os-release
	printf '%s\n' "$@" >"$OS_RELEASE"
}

@test "Debian 12 and 13 are known by their suites" {
	pretend ID=debian VERSION_CODENAME=bookworm
	succeeds "$PROJECT/test/host-suite"
	assert_equal "$output" bookworm
	pretend ID=debian VERSION_CODENAME=trixie
	succeeds "$PROJECT/test/host-suite"
	assert_equal "$output" trixie
}

@test "any other system is named, and told what works there" {
	pretend ID=debian VERSION_CODENAME=bullseye 'PRETTY_NAME="Debian 11"'
	fails "this is Debian 11" "$PROJECT/test/host-suite"
	pretend ID=raspbian VERSION_CODENAME=bookworm
	fails "this is another system" "$PROJECT/test/host-suite"
	pretend ID=ubuntu ID_LIKE=debian VERSION_CODENAME=noble
	fails "make, make install and make check" "$PROJECT/test/install-packages" build
}
