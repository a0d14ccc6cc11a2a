# SPDX-License-Identifier: GPL-2.0-only
# The Debian packages, freshly installed.
# shellcheck disable=SC2154 # capture sets status and output

JOB=/system.slice/job.service

first_boot() {
	assert_contains "$(rdma -V)" rdma-tool
	assert_contains "$(rdma.iproute2 -V)" iproute2
	assert_contains "$(zcat /usr/share/man/man8/rdma-link.8.gz)" ".Nm rdma-link"
	ok "the package has taken over rdma and its manual"

	rdma system set privileged-qkey on
	add_device
	assert_shows_srq rdma
	ok "rdma res show srq"

	assert_contains "$(modinfo -n ib_core)" /updates/rdma-tool/
	rdma statistic qp set link soft0/1 auto type on
	rdma cgroup set "$JOB" dev soft0 hca_object 5 rate 10mbit
	ok "our modules are loaded"

	systemctl daemon-reload
	systemctl start trainer
	assert_contains "$(rdma cgroup "$JOB")" "hca_object 0/5 rate-max 10mbit"
	assert_limit_bites "$JOB"
	ok "a running service's limit holds after daemon-reload"

	systemctl restart trainer
	assert_matches "$(rdma cgroup /system.slice/trainer.service)" "hca_object 0/[0-9]+"
	systemctl stop trainer
	ok "the guide's drop-in limits a service each time it starts"

	rdma config save >/etc/rdma/config.d/saved.conf
	cat /etc/rdma/config.d/saved.conf
}

second_boot() {
	assert_contains "$(rdma system)" "privileged-qkey on"
	assert_equal "$(systemctl list-units --failed --plain --no-legend 'rdma-config*')" ""
	assert_contains "$(journalctl -b -u rdma-config.service)" "no network interface d0 yet"
	ok "the unit applies what it can, and a missing device is no failure"

	add_interface
	wait_until is_as_saved
	assert_limit_bites "$JOB"
	ok "all settings are back once the interface appears"

	rdma cgroup unset "$JOB"
	systemctl start rdma-config-late
	is_as_saved
	echo nonsense >/etc/rdma/config.d/wrong.conf
	fails "rdma-config.service failed" systemctl start rdma-config
	ok "the late unit limits services, and a wrong file fails the unit"

	fails "" systemctl is-enabled rdma-exporter
	systemctl --quiet enable --now rdma-exporter
	wait_until serves 'device="soft0"'
	ok "the exporter is off until it is enabled, and then serves"

	rm /etc/rdma/config.d/*.conf
	check_agent rdma

	capture dpkg --purge rdma-tool "rdma-tool-modules-$(uname -r)"
	assert_matches "$status $output" "^0 .*history of jobs stays in /var/lib/rdma-tool"
	assert_history_outlasts_package
	ok "a purge leaves the history, and says so"

	assert_contains "$(rdma -V)" iproute2
	fails "" pgrep rdma-exporter
	assert_equal "$(dpkg --verify iproute2)" ""
	assert_equal "$(dpkg-divert --list '*rdma*')" ""
	assert_contains "$(modinfo -n ib_core)" /kernel/drivers/
	# Its zstd does not follow a link.
	succeeds lsinitramfs "$(readlink -f /initrd.img)"
	assert_contains "$output" kernel/drivers/infiniband/core/ib_core.ko
	assert_lacks "$output" rdma-tool
	assert_equal "$(find /etc /usr /var/lib -name '*rdma-tool*' -o -name '*rdma-config*' \
		-o -name '*rdma-exporter*' -o -name '*rdma-agent*' -o -name '*rdma*.iproute2*')" ""
	ok "after a purge rdma is iproute2's, and nothing else is left"
}
