// SPDX-License-Identifier: GPL-2.0-only
/* Soft RoCE and soft iWARP devices. */
#include <inttypes.h>
#include <linux/capability.h>
#include <unistd.h>

#include "base/error.h"
#include "kernel/caller.h"
#include "kernel/nldev.h"
#include "kernel/restrack.h"
#include "model/usage.h"
#include "ops/device.h"

/* The kernel gives EINVAL for an unknown type, a missing module and an unfit interface alike. */
static int explain_invalid(struct host *host, int err, const char *type, const char *netdev)
{
	const char *module = streq(type, "rxe") ? "rdma_rxe" : type;

	if (!streq(type, "rxe") && !streq(type, "siw"))
		return hint(err,
			    "This kernel has no module for link type '%s'. The types are rxe and siw.",
			    type);
	if (file_access(host_root(host), F_OK, "/sys/module/%s", module))
		return hint(err, "The module %s is not loaded; 'modprobe %s' on the host says why.",
			    module, module);
	return hint(err, "%s cannot run on %s; choose an Ethernet interface.", type, netdev);
}

int soft_link_add(struct host *host, const char *name, const char *type, const char *netdev)
{
	struct nldev_request request;
	int err;

	nldev_prepare_global(&request, RDMA_NLDEV_CMD_NEWLINK, host);
	mnl_attr_put_strz(&request.header, RDMA_NLDEV_ATTR_DEV_NAME, name);
	mnl_attr_put_strz(&request.header, RDMA_NLDEV_ATTR_LINK_TYPE, type);
	mnl_attr_put_strz(&request.header, RDMA_NLDEV_ATTR_NDEV_NAME, netdev);
	err = nldev_set(&request, NULL, NULL);

	switch (-err) {
	case ENODEV:
		return hint(err, "There is no network interface '%s'; see 'ip link'.", netdev);
	case EINVAL:
		return explain_invalid(host, err, type, netdev);
	case EPERM:
		if (!streq(type, "rxe") || !caller_has(host, CAP_NET_ADMIN))
			return err;
		return hint(err,
			    "Soft RoCE cannot be added to a VLAN. Add it to the interface that %s is on; it then has the VLAN's addresses too.",
			    netdev);
	case EEXIST:
	case EALREADY:
		return hint(err, "%s has a link of this type already; see 'rdma link'.", netdev);
	case ENFILE:
		return hint(err, "Another device has the name '%s'; choose a new one.", name);
	default:
		return err;
	}
}

/* Unless the driver can take a device away from its users, the kernel waits, unkillably. */
void soft_link_note_holders(const struct device *device, struct string_list *notes)
{
	/* Where contexts are not listed, PDs show most of their owners. */
	enum kind kind = restrack_is_listed(&kinds[KIND_CTX], device) ? KIND_CTX : KIND_PD;
	const struct scope scope = { .device = device, KIND_BIT(kind), .processes = true };
	CLEANUP(usage_table_clear) struct usage_table table = {};
	CLEANUP(buffer_free) struct buffer list = {};
	struct survey survey;

	if (!caller_has(device->host, CAP_NET_ADMIN) || !device_link_type(device))
		return;
	survey_init(&survey);
	survey_read(&survey, device->host, PART_OBJECTS, &scope);
	usage_table_fill(&table, &survey, &(struct usage_query){ .by = BY_PROCESS });
	vec_for_each(row, &table.rows) {
		const struct owner *owner = &(*row)->owner;

		if (owner->is_kernel)
			continue;
		buffer_add_string(&list, list.length ? ", " : "");
		if (owner->pid.present)
			buffer_printf(&list, "pid %" PRIu64 " (%s)", owner->pid.number,
				      owner->comm.text ?: "?");
		else
			buffer_printf(&list, "%" PRIu64 " whose process cannot be seen from here",
				      (*row)->objects);
	}
	if (list.length)
		string_list_add(notes, "The kernel may wait for these to close %s: %s.",
				device->name, buffer_string(&list));
	survey_free(&survey);
}

int soft_link_delete(const struct device *device)
{
	struct nldev_request request;
	int err = nldev_set(nldev_prepare(&request, RDMA_NLDEV_CMD_DELLINK, device, 0), NULL, NULL);

	if (err == -EINVAL && device_parent(device))
		return hint(err, "%s is a sub-device; 'rdma dev delete' removes it.", device->name);
	if (err == -EINVAL)
		return hint(err,
			    "%s was not made by 'rdma link add'; only its driver can remove it.",
			    device->name);
	return err;
}
