// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/config/inventory.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/error.h"
#include "kernel/nldev.h"
#include "kernel/sysfs.h"
#include "record/format.h"

#define GUID_PREFIX "guid:"
#define PCI_PREFIX "pci:"
#define NAME_PREFIX "name:"
#define INDEX_PREFIX "index:"
/* A device elsewhere whose name repeats is known by this, which no name has, and its index. */
#define NAMELESS '/'

#define HEX2 "[[:xdigit:]][[:xdigit:]]"
#define HEX4 HEX2 HEX2
#define GUID_PATTERN HEX4 ":" HEX4 ":" HEX4 ":" HEX4
#define PCI_PATTERN HEX4 "?([[:xdigit:]]):" HEX2 ":" HEX2 ".[0-7]"

static void find_on_bus(struct known_device *known, const struct device *device)
{
	AUTO_FREE char *physical = sysfs_path(device, 0, "device/physfn");
	AUTO_FREE char *address = sysfs_pci_address(device);

	if (address)
		known->pci = xasprintf(PCI_PREFIX "%s", address);
	known->is_virtual_function = access(physical, F_OK) == 0;
}

static struct known_device describe(const struct device *device)
{
	uint64_t guid = attrs_number_or(device->attrs, RDMA_NLDEV_ATTR_NODE_GUID, 0);
	enum rdma_driver_id driver = device_driver(device);
	struct known_device known = {
		.name = xstrdup(device->name),
		.index = device->index,
		.port_count = device->port_count,
		.is_elsewhere = device->netns,
		.is_subdevice = attrs_string(device->attrs, RDMA_NLDEV_ATTR_PARENT_NAME),
	};
	struct buffer word = {};

	if (driver == RDMA_DRIVER_RXE || driver == RDMA_DRIVER_SIW)
		known.link_type = driver == RDMA_DRIVER_RXE ? "rxe" : "siw";
	if (!known_device_is_adapter(&known))
		return known;
	find_on_bus(&known, device);
	if (guid) {
		buffer_add_string(&word, GUID_PREFIX);
		format_add_number(&word, FORMAT_GUID, NULL, guid);
		known.guid = buffer_string(&word);
	}
	return known;
}

void known_device_drop_name(struct known_device *known)
{
	free(known->name);
	known->name = xasprintf("%c%u", NAMELESS, known->index);
}

static bool has_namesake(const struct device *device, const struct device_array *devices)
{
	vec_for_each(other, devices)
		if (*other != device && streq((*other)->name, device->name))
			return true;
	return false;
}

int inventory_load(struct inventory *inventory)
{
	const struct device_array *devices;
	int err = device_list_everywhere(&devices);

	inventory_free(inventory);
	if (err)
		return err;
	vec_for_each(device, devices) {
		struct known_device known = describe(*device);

		if (known.is_elsewhere && has_namesake(*device, devices))
			known_device_drop_name(&known);
		vec_push(inventory, known);
	}
	return 0;
}

void inventory_free(struct inventory *inventory)
{
	vec_for_each(known, inventory) {
		free(known->name);
		free(known->guid);
		free(known->pci);
	}
	vec_free(inventory);
}

int device_word_check(const char *word)
{
	if (starts_with(word, GUID_PREFIX) && fnmatch(GUID_PREFIX GUID_PATTERN, word, 0))
		return fail("'%s' is not a GUID; write it as in guid:0c42:a103:0065:3a2e, from 'rdma dev'.",
			    word);
	if (starts_with(word, PCI_PREFIX) && fnmatch(PCI_PREFIX PCI_PATTERN, word, FNM_EXTMATCH))
		return fail("'%s' is not a PCI address; write it as in pci:0000:3b:00.0, from 'rdma -d dev'.",
			    word);
	return 0;
}

const char *device_word_name(const char *word)
{
	if (starts_with(word, NAME_PREFIX))
		return word + strlen(NAME_PREFIX);
	return starts_with(word, GUID_PREFIX) || starts_with(word, PCI_PREFIX) ? NULL : word;
}

char *device_word_for_name(const char *name)
{
	bool is_plain = device_word_name(name) == name && !streq(name, "all") &&
			!starts_with(name, INDEX_PREFIX);

	if (*name == NAMELESS)
		return xasprintf(INDEX_PREFIX "%s", name + 1);
	return xasprintf("%s%s", is_plain ? "" : NAME_PREFIX, name);
}

static bool answers_to(const struct known_device *known, const char *word)
{
	const char *name = device_word_name(word);

	if (name)
		return streq(known->name, name);
	return strcasecmp(known->guid ?: "", word) == 0 || strcasecmp(known->pci ?: "", word) == 0;
}

int inventory_find(const struct inventory *inventory, const char *word, struct known_device **found)
{
	*found = NULL;
	vec_for_each(known, inventory) {
		if (!answers_to(known, word) ||
		    (*found && !(*found)->is_elsewhere && known->is_elsewhere))
			continue;
		if (*found)
			return fail("%s is both %s and %s; name the device another way.", word,
				    (*found)->name, known->name);
		*found = known;
	}
	return 0;
}

struct known_device *inventory_named(const struct inventory *inventory, const char *name)
{
	vec_for_each(known, inventory)
		if (streq(known->name, name))
			return known;
	return NULL;
}

/* Addresses shift when a card is added, so GUIDs come first; but a VF's GUID is made up at boot. */
char *inventory_stable_word(const struct inventory *inventory, const struct known_device *known)
{
	const char *words[] = { known->is_virtual_function ? NULL : known->guid, known->pci };
	struct known_device *only;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (words[i] && !inventory_find(inventory, words[i], &only) && only == known)
			return xstrdup(words[i]);
	return *known->name == NAMELESS ? NULL : device_word_for_name(known->name);
}

const struct device *known_device_get(const struct known_device *known)
{
	const struct device *first;

	if (known->is_elsewhere)
		return device_with_index(known->index);
	if (known->planned || device_list(&first))
		return NULL;
	for_each_device(device, first)
		if (device->index == known->index)
			return device;
	return NULL;
}
