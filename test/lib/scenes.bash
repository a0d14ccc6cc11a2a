# SPDX-License-Identifier: GPL-2.0-only
# Busy hosts to record, in a guest. Each scene adds to what is there, and then stands still.

SLURM_SCOPE=/system.slice/slurmstepd.scope
POD=/kubepods/pod00000000-0000-4000-8000-000000000001

scene_jobs() {
	mkdir -p "$CG"/{idle/deeper,"${SLURM_SCOPE#/}/job_1"}
	rdma cgroup set $SLURM_SCOPE/job_1 dev all hca_handle 4 hca_object 40
	start_ready in-cgroup $SLURM_SCOPE/job_1/step_0 hold name train qp 24 state mixed srq 2 mr 5 ah 2
	start_ready in-cgroup $SLURM_SCOPE/job_2/step_0 as-user hold name $'in\efer' qp 3 cm_id 2 thread worker
	start_ready in-cgroup /system.slice/store.service hold name store thread alive qp 2 state rts mr 1
}

# scene_adapter [PARAMETER=VALUE...]
scene_adapter() {
	load_adapter "$@"
	mkdir -p "$CG$POD"
	rdma cgroup set $POD dev hca0 hca_object 100
	# Not every driver has these.
	rdma -f -b - &>/dev/null <<-EOF || true
		statistic set link hca0/1 optional-counters cc_rx_ce_pkts
		statistic qp set link hca0/1 auto pid on
	EOF
	start_ready in-cgroup $POD hold-raw qp 3 mr 2
	echo 100 7 4096 >/sys/class/infiniband/hca0/send
}

# hca1 goes to a network namespace.
scene_pod() {
	wait_until rdma system set netns exclusive 2>/dev/null
	ip netns add pod
	rdma dev set hca1 netns pod
	rdma cgroup set $POD dev hca1 hca_handle 3
}

scene_our_patches() {
	rdma -b - >/dev/null <<-EOF
		statistic qp create link rxe0/1
		statistic qp bind link rxe0/1 cgroup /system.slice/store.service
		cgroup set $SLURM_SCOPE/job_1 dev rxe0 rate 100mbit
		cgroup set /idle dev rxe0 rate 1gbit
		pace alloc dev rxe0 rate 5mbit burst 64k
	EOF
	! offers series || rdma cgroup set $SLURM_SCOPE/job_1 dev rxe0 qp 26 mr_mem 1m 2>/dev/null
}
