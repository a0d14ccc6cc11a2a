// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/fields.h"

#include <pwd.h>
#include <unistd.h>

#include "base/error.h"
#include "base/number.h"
#include "kernel/cgroup_path.h"
#include "kernel/members.h"
#include "kernel/owner.h"
#include "record/keyed.h"
#include "uapi/rdma/rdma_ext.h"

static const char *const qp_types[] = {
	"SMI",
	"GSI",
	"RC",
	"UC",
	"UD",
	"RAW_IPV6",
	"RAW_ETHERTYPE",
	[8] = "RAW_PACKET",
	"XRC_INI",
	"XRC_TGT",
	[255] = "DRIVER",
};

const struct names qp_type_names = { NAMES(qp_types), .otherwise = "UNKNOWN" };

int get_ifindex(const struct record *record, UNUSED const struct field *field, struct value *value)
{
	if (record->device)
		*value = number_value(record->device->index);
	return 0;
}

int get_ifname(const struct record *record, UNUSED const struct field *field, struct value *value)
{
	if (record->device)
		*value = stable_text_value(record->device->name);
	return 0;
}

static const char *kernel_owner(const struct record *record)
{
	return attr_string(record_attr(record, RDMA_NLDEV_ATTR_RES_KERN_NAME));
}

int get_comm(const struct record *record, UNUSED const struct field *field, struct value *value)
{
	uint64_t thread;

	if (record_number(record, RDMA_NLDEV_ATTR_RES_PID, &thread)) {
		*value = stable_text_value(task_comm(task_get(thread)));
	} else {
		*value = text_value(kernel_owner(record));
		value->bracketed = true;
	}
	return 0;
}

int get_process(const struct record *record, UNUSED const struct field *field, struct value *value)
{
	const struct task *process = owner_process(record);

	if (process)
		*value = number_value(task_id(process));
	return 0;
}

static int get_from_owner(const struct record *record, const char *(*read)(struct task *),
			  struct value *value)
{
	struct task *thread = owner_thread(record);

	if (thread)
		*value = stable_text_value(read(thread));
	return 0;
}

int get_user(const struct record *record, UNUSED const struct field *field, struct value *value)
{
	return get_from_owner(record, task_user, value);
}

int get_cgroup(const struct record *record, UNUSED const struct field *field, struct value *value)
{
	return get_from_owner(record, task_cgroup, value);
}

int get_job(const struct record *record, UNUSED const struct field *field, struct value *value)
{
	return get_from_owner(record, task_job, value);
}

int get_members(const struct record *record, UNUSED const struct field *field, struct value *value)
{
	static struct ranges lqpns;
	int err = members_read(record, &lqpns);

	*value = ranges_value(&lqpns);
	return err;
}

int match_pid(const struct record *record, const struct filter_term *term)
{
	const struct task *process;
	uint64_t thread;

	if (record_number(record, RDMA_NLDEV_ATTR_RES_PID, &thread) &&
	    ranges_contain(&term->numbers, thread))
		return true;
	process = owner_process(record);
	return process && ranges_contain(&term->numbers, task_id(process));
}

int match_comm(const struct record *record, const struct filter_term *term)
{
	struct task *thread = owner_thread(record);

	if (!thread) {
		const char *module = kernel_owner(record);
		AUTO_FREE char *as_printed = module ? xasprintf("[%s]", module) : NULL;

		return filter_term_has_name(term, module) || filter_term_has_name(term, as_printed);
	}
	return filter_term_has_name(term, task_comm(thread)) ||
	       (task_process(thread) &&
		filter_term_has_name(term, task_comm(task_process(thread))));
}

/* The account of exactly this name or, failing that, one whose name differs only in case. */
static const struct passwd *find_account(const char *name)
{
	/* cppcheck-suppress getpwnamCalled ; arguments are parsed before any thread starts */
	const struct passwd *account = getpwnam(name);

	if (account)
		return account;
	setpwent();
	do {
		/* cppcheck-suppress getpwentCalled */
		account = getpwent();
	} while (account && strcasecmp(account->pw_name, name) != 0);
	return account;
}

/* A number needs no account: the users of containers often have none on the host. */
static int find_user(const char *name, uint64_t *uid)
{
	const struct passwd *account;

	if (number_parse(name, uid) && *uid <= UINT32_MAX)
		return 0;
	account = find_account(name);
	if (account)
		*uid = account->pw_uid;
	endpwent();
	return account ?
		       0 :
		       fail("There is no user '%s'. Give the name of an account, or a uid.", name);
}

/* The term's text becomes the names as the field prints them. */
int prepare_users(struct filter_term *term, const char *text)
{
	AUTO_FREE char *list = xstrdup(text);
	struct buffer names = {};
	char *rest = NULL;
	int err = 0;

	buffer_add_char(&names, ',');
	for (char *user = strtok_r(list, ",", &rest) ?: list; user && !err;
	     user = strtok_r(NULL, ",", &rest)) {
		uint64_t uid;

		err = find_user(user, &uid);
		if (!err)
			buffer_printf(&names, "%s,", user_name(uid));
	}
	free(term->text);
	term->text = buffer_string(&names);
	return err;
}

int match_user(const struct record *record, const struct filter_term *term)
{
	struct value user;
	int err = record_get(record, term->field, &user);

	if (err || !user.present)
		return err;
	for (const char *item = term->text + 1; *item; item = strchr(item, ',') + 1)
		if (starts_with(item, user.text) && item[strlen(user.text)] == ',')
			return true;
	return false;
}

static bool add_devices(struct filter_term *term, const struct device_array *devices,
			const char *name, int (*compare)(const char *, const char *))
{
	bool found = false;

	vec_for_each(device, devices) {
		if (compare((*device)->name, name) == 0) {
			ranges_add(&term->numbers, (*device)->index, (*device)->index);
			found = true;
		}
	}
	ranges_sort(&term->numbers);
	return found;
}

/* A device with just this name wins over a list, and over names that differ in case. */
int prepare_ifnames(struct filter_term *term, const char *text)
{
	AUTO_FREE char *list = xstrdup(text);
	const struct device_array *devices;
	const struct device *missing;
	char *rest = NULL;
	int err = device_list_everywhere(&devices);

	if (err || add_devices(term, devices, text, strcmp))
		return err;
	for (char *name = strtok_r(list, ",", &rest) ?: list; name;
	     name = strtok_r(NULL, ",", &rest))
		if (!add_devices(term, devices, name, strcmp) &&
		    !add_devices(term, devices, name, strcasecmp))
			return device_find_everywhere(name, &missing);
	return 0;
}

int match_ifname(const struct record *record, const struct filter_term *term)
{
	return record->device && ranges_contain(&term->numbers, record->device->index);
}

int prepare_cgroup(struct filter_term *term, const char *text)
{
	AUTO_FREE char *directory = NULL;
	const struct cgroup_mount *mount;
	int err;

	free(term->text);
	term->text = NULL;
	err = cgroup_path_parse(text, &term->text);
	err = err ?: cgroup_mount_find(&mount);
	if (err)
		return err;
	/* One that may not be looked at is not known to be missing. */
	directory = xasprintf("%s%s/", mount->point, term->text);
	if (!access(directory, F_OK) || errno == EACCES)
		return 0;
	return fail("There is no cgroup '%s' in %s. 'rdma usage by cgroup' lists those that hold something.",
		    term->text, mount->point);
}

int match_cgroup(const struct record *record, const struct filter_term *term)
{
	struct value path;
	int err = record_get(record, term->field, &path);

	return err ?: path.present && path_is_under(path.text, term->text);
}

int get_driver_fields(const struct record *record, UNUSED const struct field *field,
		      struct value *value)
{
	struct keyed_reader reader = { .rest = record->attrs };
	static VEC(struct pair) pairs;
	struct pair pair;

	while (pairs.count)
		free((char *)pairs.items[--pairs.count].label);
	while (keyed_next(&reader, &pair)) {
		if (starts_with(pair.label, RDMA_EXT_KEY_PREFIX))
			continue;
		pair.label = xasprintf("drv_%s", pair.label);
		vec_push(&pairs, pair);
	}
	if (pairs.count)
		*value = pairs_value(pairs.items, pairs.count);
	return 0;
}
