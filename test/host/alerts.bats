#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only

load ../lib/helpers

@test "each alert fires for its fault and for nothing else" {
	succeeds promtool test rules "$PROJECT/test/host/alerts.yml"
}

@test "docs/monitoring.md lists the metrics that the program has" {
	assert_equal "$(grep -o '^| `rdmatool_[a-z_]*' "$PROJECT/docs/monitoring.md" | cut -c 4- | sort)" \
		"$(grep -ao 'rdmatool_[a-z_]*' "$(command -v rdma)" | sort -u)"
}
