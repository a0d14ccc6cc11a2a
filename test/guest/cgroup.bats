#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# rdma cgroup on a cgroup v2 mount.
# shellcheck disable=SC2154 # capture sets output, lines and stderr

load ../lib/helpers
load ../lib/cgroups

teardown() {
	stop_all
	remove_cgroups
	unload_adapter
}

assert_controller_off() {
	assert_lacks "$(<"$CG/cgroup.subtree_control")" rdma
}

# bats test_tags=needs:cgroup-peak,needs:no-series
@test "a stock kernel's peaks and refusals are shown" {
	start_ready rdma cgroup exec /job dev rxe0 hca_object 4 -- exhaust kind pd
	stop_all
	succeeds rdma cgroup
	assert_equal "$output" "cgroup /job dev rxe0 hca_handle 0 hca_object 0/4 hca_object-peak 4 hca_object-refused 1 "
	succeeds rdma metrics
	assert_contains "$output" 'refusals_total{device="rxe0",cgroup="/job",kind="hca_object"} 1'
}

# bats test_tags=also:newest
@test "set turns the controller on, the limit bites, show has it and unset lifts it" {
	local skipped='ifindex|peak|refused' idle_kinds=''
	if offers series; then
		skipped+='|^(uctx|ah|pd|cq|mr|mw|srq|qp|flow|mr_mem)$'
		idle_kinds='uctx 0 ah 0 pd 0 cq 0 mr 0 mw 0 srq 0 qp 0 flow 0 mr_mem 0 '
	fi
	mkdir -p "$CG"/{idle,job/task}
	succeeds rdma cgroup set /job/task dev rxe0 hca_handle 2 hca_object 020
	succeeds rdma cgroup set "$CG/job/" dev all hca_object 7
	start_ready in-cgroup /job/task exhaust kind qp
	assert_equal "$(held made)" "5 EAGAIN"

	succeeds rdma cgroup
	without_peaks
	assert_equal "$output" "cgroup /job dev rxe0 hca_handle 1 hca_object 7/7 
cgroup /job/task dev rxe0 hca_handle 1/2 hca_object 7/7 "
	succeeds rdma -d -j cgroup pid "$PID"
	# shellcheck disable=SC2016 # for jq to expand
	assert_json --arg skipped "$skipped" 'map(with_entries(select(.key | test($skipped) | not))) ==
		[{cgroup: "/job/task", ifname: "rxe0",
		hca_handle: 1, "hca_handle-max": 2, "hca_handle-max-from": "/job/task",
		hca_object: 7, "hca_object-max": 7, "hca_object-max-from": "/job"}]'
	assert_cgroup /job/task rdma.max hca_object 20
	succeeds rdma cgroup show --table
	assert_matches "${lines[2]}" '^└─task +rxe0 +1/2 +(1 +)?7/7'

	succeeds rdma cgroup unset /job/task dev rxe0 hca_object
	assert_equal "$(<"$CG/job/task/rdma.max")" "rxe0 hca_handle=2 hca_object=max "
	succeeds rdma cgroup unset /job
	succeeds rdma cgroup show /idle
	assert_equal "$output" "cgroup /idle dev rxe0 hca_handle 0 hca_object 0 $idle_kinds"
	assert_cgroup /job rdma.max hca_object max
}

# bats test_tags=needs:series
@test "each kind has its limit, peak and refusals" {
	start_ready rdma cgroup exec /job dev rxe0 qp 4 mr_mem 1m hca_handle 3 -- exhaust kind qp
	assert_equal "$(held made)" "4 EAGAIN"
	succeeds rdma cgroup
	assert_contains "$output" " srq 0 qp 4/4 qp-peak 4 qp-refused 1 flow 0 mr_mem 0/1048576 "
	stop "$PID"
	succeeds rdma -j cgroup /job
	assert_json '.[0] | [.qp, ."qp-max", ."qp-peak", ."qp-refused", ."pd-peak", ."pd-max"] ==
		[0, 4, 4, 1, 1, null]'
	succeeds rdma cgroup set /job dev rxe0 qp max
	assert_cgroup /job rdma.resource.max qp max
	succeeds rdma cgroup unset /job
	succeeds rdma cgroup
	assert_lines 0
}

# bats test_tags=needs:cgroup-peak
@test "a cgroup without the controller shows the account that it is charged to" {
	mkdir -p "$CG/job/task"
	capture rdma cgroup /job/task
	assert_contains "$status $stderr" "0 The rdma controller counts nothing for /job/task"
	succeeds rdma cgroup set /job dev rxe0 hca_object 9
	start_ready in-cgroup /job/task hold qp 2
	succeeds rdma cgroup pid "$PID"
	assert_matches "$output" '^cgroup /job/task dev rxe0 charged-to /job .* hca_object 4/9 '
	fails "There is no process 999999" rdma cgroup pid 999999
	fails "There is no cgroup /job/none" rdma cgroup /job/none/deeper
}

@test "show reads the files of later kernels, and skips the keys that it does not know" {
	local dir=$CG/later
	make_cgroups /later
	mount -t tmpfs later "$dir"
	printf '%s\n' "far away hca_handle=2 hca_object=0 " "rxe0 hca_handle=1 novel=4 hca_object=5 " \
		>"$dir/rdma.current"
	echo "rxe0 hca_handle=max hca_object=8 novel=x " >"$dir/rdma.max"
	echo "rxe0 hca_handle=1 hca_object=8 " >"$dir/rdma.peak"
	echo "rxe0 hca_handle.max=0 hca_handle.alloc_fail=0 hca_object.max=2 hca_object.alloc_fail=3 novel.alloc_fail=9" >"$dir/rdma.events"
	capture rdma cgroup
	umount "$dir"
	assert_equal "$output" "cgroup /later dev far away hca_handle 2 hca_object 0 
cgroup /later dev rxe0 hca_handle 1 hca_object 5/8 hca_object-peak 8 hca_object-refused 3 "
}

# bats test_tags=needs:unpatched,also:newest
@test "a key that the kernel lacks is refused with its tier, before anything is written" {
	mkdir "$CG/job"
	fails "cannot limit qp." \
		rdma cgroup set /job dev rxe0 hca_object 5 qp 5
	fails "cannot limit mr_mem" rdma cgroup exec /new dev all mr_mem 1g -- true
	assert_controller_off
	[ ! -e "$CG/new" ]
}

# bats test_tags=needs:series
@test "bad words and paths change nothing" {
	local value
	mkdir "$CG/job"
	for value in 10k 0x10 '' 1.5 '1 pd=1' 2147483647; do
		fails "qp must be a whole number from 0 to 2147483646" \
			rdma cgroup set /job dev rxe0 pd 1 qp "$value"
	done
	fails "mr_mem takes a size" rdma cgroup set /job dev rxe0 mr_mem 1x
	fails "mr_mem must be" rdma cgroup set /job dev rxe0 mr_mem 9223372036854775808
	fails "given twice" rdma cgroup set /job dev rxe0 qp 1 qp 2
	fails "provide a limit" rdma cgroup set /job dev rxe0
	fails "provide dev" rdma cgroup exec /job qp 1 -- true
	fails "Wrong device name" rdma cgroup set /job dev rxe9 qp 1
	fails "may not contain '..'" rdma cgroup exec /job/../../tmp -- true
	fails "longer than 4095 bytes" rdma cgroup exec "$(printf /%04096d 0)" -- true
	fails "must start with /" rdma cgroup set jobs dev rxe0 qp 1
	fails "There is no cgroup /none" rdma cgroup set /none dev rxe0 qp 1
	fails "root cgroup takes no limits" rdma cgroup set / dev rxe0 qp 1
	fails "exec would end the batch" rdma -b - <<<"cgroup exec /job -- true"
	assert_controller_off
}

# bats test_tags=needs:cgroup-peak
@test "set names the ancestor whose processes are in the way, and moves none" {
	mkdir -p "$CG"/{a/b/c,pool/threads}
	start_ready in-cgroup /a/b hold
	fails "below /a/b, which has 1 process of its own" rdma cgroup set /a/b/c dev rxe0 hca_object 1
	assert_equal "$(<"$CG/a/b/cgroup.procs")" "$PID"
	echo threaded >"$CG/pool/threads/cgroup.type"
	fails "below /pool, whose type is 'domain threaded'" \
		rdma cgroup set /pool/threads dev rxe0 hca_object 1
	assert_controller_off
}

# bats test_tags=needs:cgroup-peak
@test "exec makes the cgroup, and passes on arguments, status and signals" {
	# shellcheck disable=SC2016 # for the inner shell
	capture rdma cgroup exec '/new/a b' -- sh -c 'cat /proc/self/cgroup; echo "$@"; exit 7' sh -j --
	assert_equal "$status $output" "7 0::/new/a b
-j --"
	[ -e "$CG/new/a b/rdma.current" ]
	# shellcheck disable=SC2016
	capture rdma cgroup exec /new/killed -- sh -c 'kill -TERM $$'
	assert_equal "$status" 143
	# rdma's own process is the only one in /scope, and leaves it.
	succeeds in-cgroup /scope rdma cgroup exec /scope/job dev rxe0 hca_object 1 -- true
	assert_cgroup /scope/job rdma.max hca_object 1
	fails "name a cgroup below it" rdma cgroup exec /scope -- true
}

# bats test_tags=needs:series,needs:adapter
@test "a failure part-way is undone" {
	load_adapter
	capture rdma cgroup exec /new/job dev all qp 1 -- /no/such/program
	assert_equal "$status $stderr" "127 Cannot run '/no/such/program': No such file or directory"
	[ ! -e "$CG/new" ]

	mkdir "$CG/job"
	succeeds rdma cgroup set /job dev hca0 qp 5 pd 6
	local before
	before=$(<"$CG/job/rdma.resource.max")
	capture rdma cgroup exec /job dev all qp 1 mr 2 -- /etc/passwd
	assert_equal "$status" 126
	assert_equal "$(<"$CG/job/rdma.resource.max")" "$before"
}

# bats test_tags=needs:cgroup-peak,needs:adapter
@test "dev selects one device, and all means each" {
	load_adapter
	mkdir "$CG/job"
	succeeds rdma cgroup set /job dev all hca_object 5
	succeeds rdma cgroup unset /job dev rxe0
	succeeds rdma cgroup
	assert_lines 1
	assert_matches "$output" '^cgroup /job dev hca0 .* hca_object 0/5 '
	succeeds rdma cgroup /job dev rxe0
	assert_lines 1
	assert_matches "$output" '^cgroup /job dev rxe0 .* hca_object 0 '
	debian-rdma dev set hca0 name 'rxe0 hca_object=0'
	fails "whose name has white space" rdma cgroup set /job dev all hca_object 6
}

@test "set says how many objects a new limit will not count" {
	start_ready in-cgroup /job/task hold qp 3 mr 2
	capture rdma cgroup set /job dev rxe0 hca_object 100
	assert_equal "$status" 0
	assert_contains "$stderr" "processes in /job already hold 7 hca_object on rxe0"
}

# bats test_tags=needs:series
@test "set tells uncounted objects of each kind from counted ones" {
	make_cgroups /job
	start_ready in-cgroup /job hold qp 4
	succeeds rdma cgroup set /job dev rxe0 qp 10
	start_ready hold qp 3 mr 2
	echo "$PID" >"$CG/job/cgroup.procs"
	capture rdma cgroup set /job dev rxe0 qp 2 mr_mem 1m srq 1 ah 1
	assert_contains "$stderr" "already hold 3 qp on rxe0"
	assert_contains "$stderr" "already hold 8192 mr_mem on rxe0"
	assert_contains "$stderr" "over the new limit on rxe0, with qp 4/2"
	assert_contains "$stderr" "leaves out any ah"
	assert_lacks "$stderr" srq
}

# bats test_tags=needs:cgroup-peak
@test "a user limits jobs in a delegated subtree, and nothing outside it" {
	make_cgroups /user /other
	mkdir "$CG/user/shell"
	chown 65534 "$CG"/user/{.,cgroup.{procs,subtree_control,threads}}
	succeeds rdma cgroup set /user dev rxe0 hca_object 6

	start_ready in-cgroup /user/shell as-user \
		rdma cgroup exec /user/job dev rxe0 hca_object 9 -- exhaust kind pd
	assert_equal "$(held made)" "6 EAGAIN"
	succeeds as-user rdma cgroup set /user/job dev rxe0 hca_handle 1
	succeeds as-user rdma cgroup /user/job
	without_peaks
	assert_contains "$output" "hca_handle 1/1 hca_object 6/6"
	fails "delegated to you" as-user rdma cgroup unset /user
	fails "delegated to you" as-user rdma cgroup set /other dev rxe0 hca_object 1
	fails "moves only within" as-user rdma cgroup exec /user/outsider -- true
	[ ! -e "$CG/user/outsider" ]

	chmod 700 "$CG/other"
	fails "leaves out what is in the cgroup /other" as-user rdma cgroup
	assert_lines 2
}

# bats test_tags=needs:cgroup-peak
@test "inside a cgroup namespace, paths start at its root" {
	fails "From outside this container" \
		in_container /box rdma cgroup exec /job dev rxe0 hca_object 1 -- true
	fails "does not offer the rdma controller" in_container /box rdma cgroup show
	succeeds rdma cgroup set /box dev rxe0 hca_object 3
	succeeds in_container /box rdma cgroup exec /job dev rxe0 hca_object 8 -- rdma -dj cgroup
	assert_json 'map([.cgroup, ."hca_object-max", ."hca_object-max-from"]) == [["/", 3, "/"], ["/job", 3, "/"]]'
	assert_cgroup /box/job rdma.max hca_object 8
	fails "outside the mount" in_container /box/job rdma cgroup pid 1
}

# bats test_tags=needs:cgroup-peak
@test "a cgroup's name stays text" {
	local name=$'/a"\e[2J\xff'
	succeeds rdma cgroup exec "$name" dev rxe0 hca_object 1 -- true
	succeeds rdma cgroup
	assert_contains "$output" 'cgroup /a"\x1b[2J� dev'
	succeeds rdma -j cgroup
	assert_json '.[0].cgroup == "/a\"\u001b[2J\ufffd"'
}

@test "later lines of a batch act on the device that they name" {
	mkdir "$CG"/{a,b}
	succeeds rdma -b - <<-END
		cgroup set /a dev rxe0 hca_object 1
		cgroup set /b dev rxe0 hca_object 2
		cgroup unset /a dev rxe0
		cgroup show dev rxe0
	END
	without_peaks
	assert_equal "$output" "cgroup /b dev rxe0 hca_handle 0 hca_object 0/2 "
}

# fail_slowly ARGUMENT...: an exec that is held before it finds that its program is missing.
fail_slowly() {
	start strace -o /dev/null -e trace=execve -P /no/such/program \
		-e inject=execve:signal=STOP rdma cgroup exec "$@" -- /no/such/program
	is_held() { [[ $(ps -o stat= --ppid "$PID") == [tT]* ]] && grep -qs "=1[01] " "$CG/a/rdma.max"; }
	wait_until is_held
}

let_it_fail() {
	has_failed() { pkill -CONT -P "$PID" || has_ended "$PID"; has_ended "$PID"; }
	wait_until has_failed
	assert_contains "$(<"$LOG")" "Cannot run '/no/such/program'"
}

@test "an exec that fails takes back nothing that somebody else has set meanwhile" {
	mkdir "$CG/b"
	fail_slowly /a dev rxe0 hca_handle 3 hca_object 10
	rdma cgroup set /b dev rxe0 hca_object 5
	rdma cgroup set /a dev rxe0 hca_handle 4
	let_it_fail
	assert_cgroup /b rdma.max hca_object 5
	assert_cgroup /a rdma.max hca_handle 4
	assert_cgroup /a rdma.max hca_object max
}

# bats test_tags=needs:contexts
@test "a batch of limits on running jobs shares its dumps" {
	local pid requests
	start_ready hold processes 20 qp 20
	mkdir "$CG/jobs"
	for pid in $(held pid); do
		mkdir "$CG/jobs/$pid"
		echo "$pid" >"$CG/jobs/$pid/cgroup.procs"
		echo "cgroup set /jobs/$pid dev rxe0 hca_object 100"
	done >"$BATS_TEST_TMPDIR/batch"
	capture strace -o "$BATS_TEST_TMPDIR/calls" -e trace=openat rdma -b "$BATS_TEST_TMPDIR/batch"
	assert_equal "$status $(grep -c 'already hold 3 hca_object' <<<"$stderr")" "0 20"
	requests=$(grep -c '/proc/[0-9]*/cgroup' "$BATS_TEST_TMPDIR/calls")
	# A dump is shared for some time, so a slow guest needs more; unshared, each line has one.
	((requests < 20 * 20)) || fail "it looked at processes $requests times"
}
