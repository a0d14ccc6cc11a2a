// SPDX-License-Identifier: GPL-2.0-only
#include "harness/check.h"
#include "kernel/cgroup_path.h"
#include "kernel/cgroupfs_parse.h"
#include "kernel/cgroupfs_tree.h"

static void parse(struct cgroup_accounts *accounts, enum cgroup_file file, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);

	cgroupfs_parse(accounts, file, copy);
}

TEST(devices_with_one_name_are_told_apart_by_index)
{
	struct cgroup_accounts accounts = {};

	parse(&accounts, CGROUP_FILE_CURRENT,
	      "rxe0 index=3 hca_handle=1 hca_object=2 \nrxe0 index=7 hca_handle=4 hca_object=5 ");
	parse(&accounts, CGROUP_FILE_MAX, "rxe0 index=7 hca_handle=max hca_object=9 ");
	CHECK_INT(accounts.count, 2);
	CHECK_STR(accounts.items[1].device_name, "rxe0");
	CHECK_INT(accounts.items[1].device_index, 7);
	CHECK_INT(accounts.items[1].keys[KIND_HCA_OBJECT].used, 5);
	CHECK_INT(accounts.items[1].keys[KIND_HCA_OBJECT].own_max, 9);
	CHECK(accounts.items[0].keys[KIND_HCA_OBJECT].own_max == CGROUP_UNLIMITED);
	vec_free(&accounts);
}

TEST(keys_come_in_any_order_and_broken_lines_are_skipped)
{
	struct cgroup_accounts accounts = {};

	parse(&accounts, CGROUP_FILE_CURRENT,
	      "\nno pairs\n=\na=b hca_handle=1 mr_mem=5000000000 qp=x mr pd= =3 ah=1\n"
	      "0123456789012345678901234567890123456789012345678901234567890123 hca_handle=1");
	parse(&accounts, CGROUP_FILE_PEAK, "came-meanwhile hca_handle=1 qp=1");
	CHECK_INT(accounts.count, 1);
	CHECK_STR(accounts.items[0].device_name, "a=b");
	CHECK_INT(accounts.items[0].keys[KIND_MR_MEM].used, 5000000000);
	CHECK_INT(accounts.items[0].keys[KIND_AH].used, 1);
	CHECK(!accounts.items[0].keys[KIND_QP].has_used);
	CHECK(!accounts.items[0].keys[KIND_PD].has_used);
	CHECK(!accounts.items[0].keys[KIND_QP].has_peak);
	vec_free(&accounts);
}

TEST(a_name_that_looks_like_pairs_is_still_the_name)
{
	struct cgroup_accounts accounts = {};

	parse(&accounts, CGROUP_FILE_CURRENT,
	      "rxe0 hca_handle=1 hca_object=2 \nrxe0 hca_handle=9 hca_handle=3 hca_object=4 ");
	parse(&accounts, CGROUP_FILE_EVENTS, "rxe0 hca_handle.max=5 hca_handle.alloc_fail=6");
	CHECK_INT(accounts.count, 2);
	CHECK_INT(accounts.items[0].keys[KIND_HCA_HANDLE].refused, 6);
	CHECK_INT(accounts.items[0].keys[KIND_HCA_HANDLE].used, 1);
	CHECK_STR(accounts.items[1].device_name, "rxe0 hca_handle=9");
	CHECK_INT(accounts.items[1].keys[KIND_HCA_HANDLE].used, 3);
	vec_free(&accounts);
}

TEST(a_lineage_runs_from_the_root_to_the_cgroup)
{
	CLEANUP(string_list_free) struct string_list root = cgroup_lineage_of("/");
	CLEANUP(string_list_free) struct string_list deep = cgroup_lineage_of("/a/bc");

	CHECK_INT(root.count, 1);
	CHECK_INT(deep.count, 3);
	CHECK_STR(deep.items[0], "/");
	CHECK_STR(deep.items[1], "/a");
	CHECK_STR(deep.items[2], "/a/bc");
}

TEST(a_process_is_in_no_cgroup_whose_path_is_empty)
{
	CLEANUP(host_close) struct host host = { .root = "" };
	AUTO_FREE char *path = cgroup_path_from_proc(&host, "1:rdma:\n0::");

	CHECK(!path);
}
