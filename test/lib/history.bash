# SPDX-License-Identifier: GPL-2.0-only
# A history in $STATE with made-up jobs. See test/history/keep.c.

# shellcheck disable=SC2034 # for the tests
KEEP=$PROJECT/build/test/history/keep

# unpack_history FORMAT [NAME]: the stored sample in that format, or another stored history.
unpack_history() {
	mkdir -m 755 "$STATE"
	(umask 077 && gunzip <"$PROJECT/test/data/${2:-history}-$1.db.gz" >"$STATE/history.db")
}

# listed WORD...: the jobs of the rows of "rdma history"; for a row without one, its event.
listed() {
	"${AS[@]}" rdma -j history "$@" state "$STATE" 2>/dev/null |
		jq -rn '(try input catch [{job: "no answer"}]) | map(.job // .event) | join(" ")'
}
