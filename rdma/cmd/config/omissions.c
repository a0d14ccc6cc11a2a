// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/config/omissions.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "cmd/config/config.h"
#include "cmd/config/present.h"
#include "kernel/cgroupfs_tree.h"
#include "kernel/nldev.h"
#include "kernel/pace.h"
#include "kernel/restrack.h"
#include "output/stdout.h"
#include "record/keyed.h"

struct tally {
	struct omissions *omissions;
	uint64_t allocations, owned_allocations;
	uint64_t bindings[PACE_CGROUP + 1];
	uint64_t sets, manual_counters;
};

#define omit(omissions, ...) vec_push(omissions, xasprintf(__VA_ARGS__))

static void omit_some(struct omissions *omissions, const struct device *device, uint64_t count,
		      const char *one, const char *several)
{
	if (count)
		omit(omissions, "%" PRIu64 " %s on %s", count, count == 1 ? one : several,
		     device->name);
}

static int count_entry(const struct record *record, void *context)
{
	const struct pace_entry *entry = record->data;
	struct tally *tally = context;

	tally->allocations += entry->users;
	return 0;
}

static int count_binding(const struct record *record, void *context)
{
	const struct pace_binding *binding = record->data;
	const struct pace_params *params = &binding->entry.params;
	struct tally *tally = context;

	tally->owned_allocations += binding->owns_entry;
	if (!present_has_binding(binding)) {
		tally->bindings[binding->target.kind]++;
		return 0;
	}
	if (params->burst)
		omit(tally->omissions, "the burst of the cap of %s on %s", binding->cgroup,
		     record->device->name);
	if (params->pktsize)
		omit(tally->omissions, "the packet size of the cap of %s on %s", binding->cgroup,
		     record->device->name);
	return 0;
}

static int count_counter(const struct record *record, void *context)
{
	struct tally *tally = context;

	if (keyed_find(record->attrs, RDMA_EXT_KEY_SET, false).present)
		tally->sets++;
	else if (record_number_or(record, RDMA_NLDEV_ATTR_STAT_MODE, 0) == RDMA_COUNTER_MODE_MANUAL)
		tally->manual_counters++;
	return 0;
}

static void find_pacing(struct omissions *omissions, const struct device *device)
{
	struct tally tally = { .omissions = omissions };

	if (pace_list_entries(device, PACE_ANY_INDEX, count_entry, &tally) ||
	    pace_list_bindings(device, PACE_ANY_INDEX, count_binding, &tally)) {
		omit(omissions, "any pace entries and bindings on %s, which could not be listed",
		     device->name);
		return;
	}
	omit_some(omissions, device,
		  tally.allocations - MIN(tally.owned_allocations, tally.allocations), "pace entry",
		  "pace entries");
	omit_some(omissions, device, tally.bindings[PACE_QP], "pace binding of a QP",
		  "pace bindings of QPs");
	omit_some(omissions, device, tally.bindings[PACE_PROCESS], "pace binding of a process",
		  "pace bindings of processes");
	omit_some(omissions, device, tally.bindings[PACE_CGROUP],
		  "pace binding of a cgroup outside the mount",
		  "pace bindings of cgroups outside the mount");
}

static void find_counters(struct omissions *omissions, const struct device *device)
{
	struct tally tally = { .omissions = omissions };

	if (restrack_list(&(struct restrack_query){ &restrack_counter, .link.device = device,
						    .handler = count_counter,
						    .context = &tally })) {
		omit(omissions, "any counters on %s, which could not be listed", device->name);
		return;
	}
	omit_some(omissions, device, tally.sets, "counter set", "counter sets");
	omit_some(omissions, device, tally.manual_counters, "counter bound by hand",
		  "counters bound by hand");
}

void omissions_find_on_devices(struct omissions *omissions, const struct inventory *inventory)
{
	vec_for_each(known, inventory) {
		const struct device *device = known_device_get(known);

		if (!device)
			continue;
		if (known->is_elsewhere) {
			AUTO_FREE char *word = inventory_stable_word(inventory, known);

			omit(omissions, "%s of %s, which is in the network namespace %s%s",
			     word ? "all but the cgroup limits and caps" :
				    "the settings and cgroup limits",
			     device->name, device->netns_name,
			     word ? "" : " under a name that repeats");
		}
		if (pace_is_supported(device))
			find_pacing(omissions, device);
		if (!known->is_elsewhere)
			find_counters(omissions, device);
	}
	for_each_unseen_device(name)
		omit(omissions,
		     "the settings and cgroup limits of %s, whose network namespace cannot be read from here",
		     name);
}

static bool is_absent(const struct setting *setting, const struct inventory *inventory)
{
	struct known_device *known;

	if (*setting->cgroup && !cgroup_has_file(setting->cgroup, ""))
		return true;
	if (setting->kind == SETTING_SYSTEM || (*setting->cgroup && streq(setting->device, "all")))
		return false;
	return !inventory_find(inventory, setting->device, &known) && !known;
}

void omissions_find_in_file(struct omissions *omissions, const struct inventory *inventory,
			    const char *name)
{
	CLEANUP(settings_free) struct settings old = {};
	struct stat status;

	if (stat(name, &status) || !S_ISREG(status.st_mode) || config_read_file(&old, name))
		return;
	for (const struct setting *next = old.items, *end = vec_end(&old); next < end;) {
		const struct setting *setting = next;
		AUTO_FREE char *command = settings_take_text(&next, end, SPELL_FOR_FILE);

		if (is_absent(setting, inventory))
			omit(omissions,
			     "line %lu of the old file, whose cgroup or device is not there now: %s",
			     setting->line, command);
	}
}

void omissions_print(const struct omissions *omissions)
{
	vec_for_each(omission, omissions)
		print_notice("Not saved: %s", *omission);
}

void omissions_free(struct omissions *omissions)
{
	vec_for_each(omission, omissions)
		free(*omission);
	vec_free(omissions);
}
