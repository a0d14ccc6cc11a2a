#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The reading commands on the hosts of test/recordings. A file that is put there is tested too.
# shellcheck disable=SC2154,SC2030,SC2031,SC2016 # capture sets status, output and stderr; jq has variables

load ../lib/helpers
load ../lib/reading
load ../lib/screen

RECORDINGS=("$PROJECT"/test/recordings/*.tar.gz)
FULL=$PROJECT/test/recordings/kernel-rxe.tar.gz

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	screen_close
	stop_all
}

# each_recording FUNCTION: run it with $FILE set.
each_recording() {
	for FILE in "${RECORDINGS[@]}"; do
		echo "in ${FILE##*/}:"
		"$1"
	done
}

# A later release may add fields and reword notes, so the other stored words need only come
# again in their order.
first_lost_word() {
	awk 'NR == FNR { for (i = 1; FNR > 1 && !/^Note:/ && i <= NF; i++) stored[++count] = $i; next }
		{ for (i = 1; i <= NF; i++) found += $i == stored[found + 1] }
		END { if (found < count) print "word " found + 1 ": " stored[found + 1] }' "$@"
}

repeats_stored_texts() {
	local text command
	rm -rf rdma-report
	tar -xf "$FILE"
	[ -s rdma-report/text/resource-show-qp.txt ]
	for text in rdma-report/text/*.txt; do
		# Advice may be reworded.
		[[ $text != */@(doctor|kernel-log).txt ]] || continue
		read -ra command <"$text"
		rdma --from "$FILE" "${command[@]:2}" &>replayed || true
		assert_equal "$text: $(first_lost_word "$text" replayed)" "$text: "
	done
}

@test "each listing says what it said on the recorded host" {
	each_recording repeats_stored_texts
}

is_healthy() {
	succeeds rdma --from "$FILE" -j doctor
	assert_json 'any(.check == "port" and .level == "ok")'
	# Their jobs have limits, which are tight and which nothing guards.
	assert_json 'all((.check | IN("limit", "unguarded-limit")) or (.level | IN("ok", "note")))'
	assert_json 'map(select(.check == "transfer").level) == ["note"]'
}

@test "doctor finds no fault with a recorded host, and says that it sent nothing" {
	each_recording is_healthy
}

answers_in_every_format() {
	local format
	reading_commands rdma --from "$FILE" >commands
	for format in "${FORMATS[@]}"; do
		# shellcheck disable=SC2086 # a format may be two options, or none
		capture rdma --from "$FILE" $format -f -b commands
		[[ $status -le 1 && $output ]] || fail_with_captured "with '$format'"
		assert_lacks "$stderr" "recording"
		[[ $format != *j* ]] || assert_json --slurp 'length > 20 and all(type == "array")'
	done
}

@test "every reading command finds its answers, in every format" {
	each_recording answers_in_every_format
}

agrees_on_qps() {
	local by listed
	rdma --from "$FILE" -j -dd resource show qp >qps.json
	listed=$(jq length qps.json)
	assert_equal "$(rdma --from "$FILE" -dd resource show qp --table | wc -l)" $((listed + (listed > 0)))
	for by in process cgroup user dev job; do
		capture rdma --from "$FILE" -j usage by $by
		assert_json --argjson listed "$listed" 'map(select(.netns | not).qp) | add // 0 | . == $listed'
	done
}

@test "JSON, the table and each grouping of usage agree on the number of QPs" {
	each_recording agrees_on_qps
}

@test "filters, columns and sorting select as jq does" {
	local all
	all=$(rdma --from "$FULL" -j -d resource show qp)
	succeeds rdma --from "$FULL" -j -d resource show qp job slurm:1 state init,err
	assert_json --argjson all "$all" \
		'length > 1 and . == ($all | map(select(.comm == "train" and (.state | IN("INIT", "ERR")))))'
	succeeds rdma --from "$FULL" -j resource show qp --columns lqpn,state --sort=-lqpn
	assert_json --argjson all "$all" '. == ($all | map({ lqpn, state }) | sort_by(-.lqpn))'
}

@test "dev and link select the same, and only one of them may be given" {
	local listing file=$PROJECT/test/recordings/stock-6.12-mlx5_ib.tar.gz
	for listing in gid "resource show qp"; do
		read -ra listing <<<"$listing"
		succeeds rdma --from "$file" -j "${listing[@]}" dev hca0
		assert_json 'map(.ifname) | unique == ["hca0"]'
		assert_equal "$output" "$(rdma --from "$file" -j "${listing[@]}" link hca0)"
		fails "give one of them" rdma --from "$file" "${listing[@]}" dev hca0 link rxe0
	done
}

@test "in a batch, a # does not cut a job's name short" {
	local command
	for command in "cgroup unset" "pace unbind dev rxe0"; do
		fails "'slurm:1#2' could be part of the name" rdma --from "$FULL" -b - <<<"$command job slurm:1#2"
	done
	succeeds rdma --from "$FULL" -b - <<<"cgroup show job slurm:1 # its limits"
	assert_contains "$output" job_1
}

@test "the sender comes first, at a rate that its port bears out" {
	local port
	port=$(rdma --from "$FULL" -j statistic --interval 1 | jq '.[0].sent_pkts')
	succeeds rdma --from "$FULL" -j usage by job --interval 1
	assert_json --argjson port "$port" \
		'.[0] | .job == "systemd:sender.service" and .tx_pkts > $port / 3 and .tx_pkts <= $port'
	succeeds rdma --from "$FULL" statistic qp --interval 1 --table
	assert_contains "$output" rxe0
}

saves_what_it_has() {
	capture rdma --from "$FILE" config save
	assert_equal "$status" 0
	echo "$output" >saved.conf
	capture rdma --from "$FILE" config apply saved.conf dry-run
	assert_equal "$status $output" "0 "
}

@test "a host's saved settings would change nothing on it" {
	each_recording saves_what_it_has
}

@test "a dry run names just the settings that differ" {
	cat >wanted.conf <<-EOF
		system set netns shared
		system set privileged-qkey on
		link add rxe0 type rxe netdev d0
		statistic qp set link rxe0/1 auto pid on
		cgroup set /idle dev rxe0 rate 1gbit
		cgroup set /idle dev rxe0 qp 3
	EOF
	capture rdma --from "$FULL" config apply wanted.conf dry-run
	assert_equal "$status" 0
	assert_equal "$(sort <<<"$output")" "$(sed -n '2p; 4p; 6p' wanted.conf | sort)"
}

@test "every change is refused, and so is what a recording cannot answer" {
	local command
	for command in "link delete rxe0" "link set rxe0/1 tos 4" "dev set rxe0 name other" "system set netns exclusive" \
		"cgroup set /idle dev rxe0 qp 1" "cgroup exec /idle -- touch ran" "pace alloc dev rxe0 rate 1mbit" \
		"statistic qp create link rxe0/1" "statistic qp set link rxe0/1 auto pid on" \
		"config apply $PROJECT/test/data/version-1.conf" monitor trace "report again.tar.gz"; do
		# shellcheck disable=SC2086 # several arguments
		fails "needs the running system" rdma --from "$FULL" $command
	done
	fails "leave out -r" rdma --from "$FULL" -r resource show qp
	fails "one interval" rdma --from "$FULL" usage --interval 1 --count 2
	[[ ! -e ran && ! -e again.tar.gz ]]
}

counts_qps_in_metrics() {
	local expected
	expected=$(rdma --from "$FILE" -j resource | jq 'map(.qp) | add // 0')
	capture rdma --from "$FILE" metrics
	assert_equal "$(awk '/^rdmatool_objects.*kind="qp"/ && !/netns=/ { sum += $NF } END { print sum + 0 }' \
		<<<"$output")" "$expected"
}

@test "the metrics count the QPs that the summary does" {
	each_recording counts_qps_in_metrics
}

# Of the ports that are free on loopback, the first that it gets.
serve() {
	for PORT in {19315..19335}; do
		start rdma --from "$FULL" metrics listen "$PORT"
		wait_for_line 'Serving|Cannot listen'
		! grep -q Serving "$LOG" || return 0
	done
	return 1
}

@test "the server gives a recording's metrics, and then its rates" {
	local client
	serve
	for _ in 1 2; do
		exec {client}<>"/dev/tcp/127.0.0.1/$PORT"
		printf 'GET /metrics HTTP/1.0\r\n\r\n' >&"$client"
		output=$(cat <&"$client")
		exec {client}<&-
	done
	assert_contains "$output" 'workload="slurm:1",kind="qp"} 24'
	assert_matches "$output" 'transmit_packets_per_second[^}]*sender.service"} [1-9]'
	assert_matches "$output" 'transmit_rate_partial[^}]*sender.service"} 0'
}

# completes "CANDIDATE..." ARGUMENT... TYPED
completes() {
	succeeds rdma __complete --from "$FULL" "${@:2}"
	assert_equal "${lines[*]%%$'\t'*}" "$1"
}

@test "completion offers the names on the recorded host" {
	completes "rxe0 rxe0/1" link show r
	completes "srq" resource show sr
	completes "job" resource show qp j
	completes "slurm:1" resource show qp job slurm:1
	completes "17" resource show qp lqpn 17
	completes "INIT,RTR INIT,RTS" resource show qp state INIT,RT
	completes "/idle /idle/deeper" cgroup show /i
	completes "--table" usage --ta
	completes "-mrlen" resource show mr --sort -mrl
	completes "" usage --interval ""
	completes "" gid link rxe0 d
}

@test "top shows a recording: jobs, their QPs, a filter and help" {
	screen_open 140 30 rdma --from "$FULL" top by job
	shows '^rxe0/1 +ACTIVE '
	shows 'slurm:1 .* 24/26 .* 100 Mbit/s'
	press Left r
	shows 'sorted by CAP reversed'
	press / s l u r m : 2 Enter
	shows '^By job: 1 with slurm:2'
	press Enter
	shows '^QPs of .*: 3;'
	press Escape g Tab Right h
	shows '^Keys'
	press x q
	shows '^status 0'
}

# repack COMMAND...: bad.tar.gz, from a recording whose members that command has changed.
repack() {
	rm -rf rdma-report
	tar -xf "$FULL"
	(cd rdma-report && "$@")
	tar -czf bad.tar.gz rdma-report
}

@test "a damaged recording is refused, with the cause" {
	fails "Cannot open the recording 'absent'" rdma --from absent link
	echo text >bad.tar.gz
	fails "Give a whole file from 'rdma report FILE'" rdma --from bad.tar.gz link
	head -c 5000 "$FULL" >bad.tar.gz
	fails "Cannot read the recording 'bad.tar.gz'" rdma --from bad.tar.gz link
	repack rm answers
	fails "no member 'answers'" rdma --from bad.tar.gz link
	repack truncate --size=-1 answers
	fails "damaged" rdma --from bad.tar.gz link
	repack sed -i s/train/TRAIN/ answers
	fails "damaged" rdma --from bad.tar.gz link
	repack sed -i 's/recording 1 /recording 2 /' format
	fails "It has format 2, and this rdma reads up to 1" rdma --from bad.tar.gz link
	repack true
	succeeds rdma --from bad.tar.gz link
}

@test "a recording that unpacks past the limit is refused from its header" {
	truncate --size=513M answers
	tar -c answers | head -c 65536 | gzip >bad.tar.gz
	fails "more than 512 MiB" rdma --from bad.tar.gz link
}

@test "a sparse member cannot unpack to more than its header says" {
	printf x >answers
	# tar will not write these keywords, but the text of a pax header has no checksum.
	tar -c --format=pax --pax-option='gnu.sparse.size:=8,gnu.sparse.map:=600000000+1' answers |
		LC_ALL=C sed 's/gnu\.sparse/GNU.sparse/g; s/0+1/0,1/' | gzip >bad.tar.gz
	fails "Cannot read the recording" rdma --from bad.tar.gz link
	[ "$("$PROJECT/build/rdma-archive" unpack <bad.tar.gz | wc -c)" -le 8 ]
}

@test "a recording that was packed again under a name that is not ASCII still opens" {
	tar -xf "$FULL"
	mv rdma-report nœud
	LC_ALL=C.UTF-8 tar -c --format=pax -f again.tar nœud
	succeeds rdma --from again.tar link
}

# Users keep theirs, so those in SHA256SUMS must never be recorded anew.
@test "a recording of each format is kept as it was made" {
	local newest
	newest=$(sed -n 's/^#define RECORDING_VERSION //p' "$PROJECT/rdma/kernel/recording_file.h")
	cd "$PROJECT/test/recordings"
	sha256sum --check --quiet SHA256SUMS
	assert_equal "$(awk '{ print $2 }' SHA256SUMS | xargs -I {} tar -xOf {} rdma-report/format |
		awk '$1 == "rdma-recording" { print $2 }' | sort -nu)" "$(seq "$newest")"
}
