#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only

load ../lib/helpers

@test "each alert fires for its fault and for nothing else" {
	succeeds promtool test rules "$PROJECT/test/host/alerts.yml"
}

@test "the dashboard marks a packet rate that is only a lower bound" {
	local rate=rdmatool_transmit_packets_per_second partial=rdmatool_transmit_rate_partial
	jq --arg rate $rate --arg partial $partial '{tests: [{
		input_series: [[$rate, "a", "5"], [$partial, "a", "1"], [$rate, "b", "7"], [$partial, "b", "0"]] |
			map({series: "\(.[0]){workload=\"\(.[1])\"}", values: .[2]}),
		promql_expr_test: [{
			expr: .panels[].targets[]?.expr | select(contains($rate)) | gsub("\\$(instance|device)"; ".*"),
			exp_samples: [{labels: "{name=\"a\",note=\" (at least)\"}", value: 5}, {labels: "{name=\"b\"}", value: 7}]
		}]}]}' "$PROJECT/monitoring/dashboard.json" >"$BATS_TEST_TMPDIR/test.yml"
	assert_contains "$(<"$BATS_TEST_TMPDIR/test.yml")" '"expr"'
	succeeds promtool test rules "$BATS_TEST_TMPDIR/test.yml"
}

@test "docs/monitoring.md lists the metrics that the program has" {
	assert_equal "$(grep -o '^| `rdmatool_[a-z_]*' "$PROJECT/docs/monitoring.md" | cut -c 4- | sort)" \
		"$(grep -ao 'rdmatool_[a-z_]*' "$(command -v rdma)" | sort -u)"
}
