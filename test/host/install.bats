#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# make install, and the files that it ships.

load ../lib/helpers

project_make() {
	env -u MAKEFLAGS -u MAKELEVEL make --silent -C "$PROJECT" "$@"
}

@test "install honours DESTDIR and PREFIX, and uninstall leaves no file" {
	local stage="$BATS_TEST_TMPDIR/a stage"
	succeeds project_make install DESTDIR="$stage" PREFIX=/opt/x
	assert_equal "$(find "$stage" -type f ! -path "$stage/opt/x/*")" ""
	succeeds "$stage/opt/x/bin/rdma" -V
	[ -x "$stage/opt/x/libexec/rdma-tool/rdma-top" ]
	[ -f "$stage/opt/x/share/man/man8/rdma-config.8" ]
	[ -f "$stage/opt/x/share/bash-completion/completions/rdma" ]
	assert_contains "$(<"$stage/opt/x/lib/systemd/system/rdma-config.service")" " /opt/x/bin/rdma "

	succeeds project_make uninstall DESTDIR="$stage" PREFIX=/opt/x
	assert_equal "$(find "$stage" ! -type d -o -name 'rdma*')" ""
}

@test "the package diverts each file that iproute2 has too" {
	local file script
	for file in $(dpkg -L iproute2 | grep -x '/.*/rdma.*\.8\.gz'); do
		for script in preinst postrm; do
			grep -qE "for page in( .*)? $(basename "$file" .8.gz)[ ;]" "$PROJECT/debian/rdma-tool.$script"
		done
	done
	[ "$file" ]
}

@test "the schema refuses an unknown key and a wrong type" {
	local check=("$PROJECT/test/check-json" "$PROJECT/docs/rdma.schema.json")
	cd "$BATS_TEST_TMPDIR"
	echo '[{"lid": 1}]' >link-show.1
	echo '[{"led": 1}]' >link-show.2
	echo '[{"lid": "1"}]' >link-show.3
	succeeds "${check[@]}" link-show.1
	fails "'led' was unexpected" "${check[@]}" link-show.2
	fails "is not of type" "${check[@]}" link-show.3
}
