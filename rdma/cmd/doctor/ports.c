// SPDX-License-Identifier: GPL-2.0-only
/* A job needs one port that is active, has a GID, and is on a device that it can open. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/doctor/doctor.h"
#include "kernel/counters.h"
#include "kernel/gid.h"
#include "kernel/remedy.h"
#include "kernel/sysfs.h"
#include "model/value_names.h"

#define NODES "/dev/infiniband/"
#define NODE_REMEDY "Have udev make it; in a container, pass /dev/infiniband in."

/* What stands in the way of using a port. */
struct verdict {
	const struct port *port;
	bool is_down, lacks_gid, lacks_node;
};

/* The errno of opening a device node, without opening it. */
static int node_error(struct host *host, const char *name)
{
	struct file_status status;
	int err = file_stat(host_root(host), &status, NODES "%s", name);

	err = err ?: file_access(host_root(host), R_OK | W_OK, NODES "%s", name);
	return err || S_ISCHR(status.mode) ? -err : ENODEV;
}

static void report_node(struct examination *examination, struct finding finding, const char *name)
{
	int error = node_error(examination->request->host, name);

	if (!error)
		return;
	finding.check = "node";
	finding.remedy = error == EACCES ?
				 "Install rdma-core's udev rules, which give it mode 0666." :
				 NODE_REMEDY;
	report(examination, finding, "Cannot use " NODES "%s, for %s: %s.", name,
	       finding.device ? finding.device->name : "the connection manager", strerror(error));
}

static void check_verbs_node(struct examination *examination, const struct device *device,
			     enum level level)
{
	AUTO_FREE char *name = sysfs_verbs_node(device);

	if (name)
		report_node(examination, (struct finding){ level, .device = device }, name);
	else
		report(examination,
		       (struct finding){ level, "module", "Run 'modprobe ib_uverbs'.",
					 .device = device },
		       "%s has no verbs node, so no program can open it.", device->name);
}

static void check_connection_manager(struct examination *examination)
{
	if (!file_access(host_root(examination->request->host), F_OK, "/sys/class/misc/rdma_cm"))
		report_node(examination, (struct finding){ .level = LEVEL_WARNING }, "rdma_cm");
	else
		report(examination,
		       (struct finding){ LEVEL_WARNING, "module",
					 .remedy = "Run 'modprobe rdma_ucm'." },
		       "rdma_ucm is not loaded, and programs that connect by IP address need it.");
}

static int note_usable_gid(const struct record *record, void *)
{
	return gid_is_link_local(record->data) ? 0 : -EEXIST;
}

static struct verdict judge(const struct port *port)
{
	AUTO_FREE char *node = sysfs_verbs_node(port->device);
	struct verdict verdict = { port, .is_down = port->state.number != PORT_ACTIVE };

	verdict.lacks_node = !node || node_error(port->device->host, node);
	verdict.lacks_gid = !verdict.is_down &&
			    gid_list(port->device, port->number, note_usable_gid, NULL) != -EEXIST;
	return verdict;
}

static bool is_infiniband(const struct port *port)
{
	return streq(port->link_layer ?: "", LINK_LAYER_INFINIBAND);
}

static const char *remedy_for_state(const struct port *port)
{
	if (port->state.number > PORT_DOWN && is_infiniband(port))
		return "The link is up but not configured: start a subnet manager, such as opensm.";
	if (port->netdev && !is_infiniband(port))
		return "Bring its network interface up with 'ip link set', and check the cable.";
	return "Check the cable and the port of the switch.";
}

static char *describe_port(const struct port *port)
{
	struct buffer text = {};

	buffer_printf(&text, "%s/%u", port->device->name, port->number);
	if (port->netdev)
		buffer_printf(&text, " on %s", port->netdev);
	if (port->device->netns.name)
		buffer_printf(&text, " in the network namespace %s", port->device->netns.name);
	return buffer_string(&text);
}

static void report_port(struct examination *examination, const struct verdict *verdict,
			enum level down_level, enum level level)
{
	const struct port *port = verdict->port;
	struct finding finding = { LEVEL_OK, "port", .device = port->device,
				   .port = number_value(port->number) };
	AUTO_FREE char *link = describe_port(port);

	if (verdict->is_down) {
		finding.level = down_level;
		finding.remedy = remedy_for_state(port);
		report(examination, finding, "%s is %s.", link,
		       name_of(&port_state_names, port->state.number) ?: "not active");
	} else if (verdict->lacks_gid) {
		finding.level = level;
		finding.check = "gid";
		finding.remedy =
			is_infiniband(port) ?
				"Check that the subnet manager has given the port a GUID." :
				"Give its network interface an IP address that is not link-local; see 'rdma gid'.";
		report(examination, finding, "%s has no usable GID.", link);
	} else if (!verdict->lacks_node) {
		report(examination, finding, "%s is ready.", link);
	}
}

/* A stock kernel takes the mode from any driver that has port counters, and then binds nothing. */
static void check_auto_counters(struct examination *examination, const struct port *port)
{
	const struct selection link = { port->device, .port = port->number };
	AUTO_FREE char *remedy = NULL;

	vec_for_each(counter, &examination->survey.parts[PART_COUNTERS]->counters)
		if (counter->device->index == port->device->index)
			return;
	if (!counters_are_auto(&link) || device_has(link.device, FEATURE_QP_COUNTERS))
		return;
	remedy = xasprintf("Run 'rdma statistic qp set link LINK auto off'. %s",
			   remedy_for(link.device->host, link.device, FEATURE_QP_COUNTERS) ?: "");
	report(examination,
	       (struct finding){ LEVEL_WARNING, "counters", remedy, port->device,
				 .port = number_value(port->number) },
	       "%s/%u has auto counters on, but its driver has no QP counters.", port->device->name,
	       port->number);
}

static void check_blind_spots(struct examination *examination, const struct port *port)
{
	struct finding finding = { LEVEL_WARNING, "counters", .device = port->device,
				   .port = number_value(port->number) };
	CLEANUP(buffer_free) struct buffer stuck = {};
	AUTO_FREE char *link = describe_port(port);
	unsigned int unreadable = 0;

	vec_for_each(statistic, &port->statistics) {
		unreadable += !statistic->value.present;
		if (statistic->is_saturated && statistic->class == CLASS_ERRORS)
			buffer_printf(&stuck, "%s%s", stuck.length ? ", " : "", statistic->name);
	}
	finding.remedy =
		"Check the cable, and reset the port's counters; on InfiniBand, 'perfquery -R' does.";
	if (stuck.length)
		report(examination, finding,
		       "On %s these have stopped at their highest value, and miss new errors: %s.",
		       link, buffer_string(&stuck));
	finding.level = LEVEL_NOTE;
	finding.remedy =
		"The firmware may forbid this PCI function to read them; 'dmesg' may say more.";
	if (unreadable)
		report(examination, finding, "On %s, %u counter%s cannot be read.", link,
		       unreadable, unreadable == 1 ? "" : "s");
}

void check_ports(struct examination *examination)
{
	VEC(struct verdict) verdicts = {};
	bool any_active = false, any_usable = false;

	/* A sub-device serves a subnet manager, and a representor a switch; neither serves jobs. */
	vec_for_each(port, &examination->survey.parts[PART_PORTS]->ports)
		if (!device_parent(port->device) &&
		    !sysfs_is_representor(port->device, port->number))
			vec_push(&verdicts, judge(port));
	vec_for_each(verdict, &verdicts) {
		any_active |= !verdict->is_down;
		any_usable |= !verdict->is_down && !verdict->lacks_gid && !verdict->lacks_node;
	}
	vec_for_each(verdict, &verdicts) {
		enum level level = any_usable ? LEVEL_WARNING : LEVEL_ERROR;

		if (verdict->port->number == 1)
			check_verbs_node(examination, verdict->port->device, level);
		report_port(examination, verdict, any_active ? LEVEL_NOTE : LEVEL_ERROR, level);
		check_auto_counters(examination, verdict->port);
		check_blind_spots(examination, verdict->port);
	}
	if (verdicts.count)
		check_connection_manager(examination);
	else
		report(examination,
		       (struct finding){
			       LEVEL_ERROR, "device",
			       .remedy =
				       "Load the adapter's driver, such as mlx5_ib, or make a soft device with 'rdma link add'." },
		       "There is no RDMA port in this network namespace.");
	vec_free(&verdicts);
}
