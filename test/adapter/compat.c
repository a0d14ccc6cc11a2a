// SPDX-License-Identifier: GPL-2.0-only
/* A device's own files and commands, which Linux 5.10 leaves to the driver. */
#include "adapter.h"

#if !SINCE(5, 15)

#define COMMAND(name) BIT_ULL(IB_USER_VERBS_CMD_##name)

/* The core's own port directory takes only the core's files, so each group has a directory. */
struct port_directory {
	struct kobject kobject;
	struct ib_device *device;
	u8 port;
};

static ssize_t show_file(struct kobject *kobject, struct attribute *attribute, char *text)
{
	struct port_directory *directory = container_of(kobject, struct port_directory, kobject);
	struct ib_port_attribute *file = container_of(attribute, struct ib_port_attribute, attr);

	return file->show(directory->device, directory->port, file, text);
}

static ssize_t store_file(struct kobject *kobject, struct attribute *attribute, const char *text,
			  size_t size)
{
	struct port_directory *directory = container_of(kobject, struct port_directory, kobject);
	struct ib_port_attribute *file = container_of(attribute, struct ib_port_attribute, attr);

	return file->store(directory->device, directory->port, file, text, size);
}

static void free_directory(struct kobject *kobject)
{
	kfree(container_of(kobject, struct port_directory, kobject));
}

static const struct sysfs_ops file_ops = { .show = show_file, .store = store_file };
static struct kobj_type directory_type = { .release = free_directory, .sysfs_ops = &file_ops };

/* The files of a group with no name are linked into the port's directory. */
static int add_port_files(struct ib_device *device, u8 port, struct kobject *parent)
{
	const struct attribute_group **groups = to_adapter(device)->port_groups;
	int error = 0;

	for (int i = 0; groups && groups[i] && !error; i++) {
		struct port_directory *directory = kzalloc(sizeof(*directory), GFP_KERNEL);
		const struct attribute_group *group = groups[i];

		if (!directory)
			return -ENOMEM;
		directory->device = device;
		directory->port = port;
		port_of(device, port)->directories[i] = &directory->kobject;
		error = kobject_init_and_add(&directory->kobject, &directory_type, parent, "%s", group->name ?: "control") ?:
				sysfs_create_files(&directory->kobject,
						   (const struct attribute **)group->attrs);
		for (struct attribute **file = group->attrs; *file && !group->name && !error;
		     file++)
			error = compat_only_sysfs_link_entry_to_kobj(parent, &directory->kobject,
								     (*file)->name, NULL);
	}
	return error;
}

void compat_remove_port_files(struct adapter *adapter)
{
	for (struct adapter_port *port = adapter->ports;
	     port < adapter->ports + adapter->ib.phys_port_cnt; port++)
		for (size_t i = 0; i < ARRAY_SIZE(port->directories); i++)
			kobject_put(xchg(&port->directories[i], NULL));
}

void compat_prepare(struct adapter *adapter)
{
	struct ib_device *device = &adapter->ib;

	rdma_set_device_sysfs_group(device, &control_group);
	device->ops.init_port = add_port_files;
	device->uverbs_cmd_mask = COMMAND(GET_CONTEXT) | COMMAND(ALLOC_PD) | COMMAND(CREATE_CQ) |
				  COMMAND(CREATE_SRQ) | COMMAND(REG_MR) | COMMAND(CREATE_QP) |
				  COMMAND(MODIFY_QP);
	device->uverbs_ex_cmd_mask = BIT_ULL(IB_USER_VERBS_EX_CMD_CREATE_FLOW);
}

#else

void compat_remove_port_files(struct adapter *adapter)
{
}

void compat_prepare(struct adapter *adapter)
{
	adapter->ib.ops.device_group = &control_group;
	adapter->ib.ops.port_groups = adapter->port_groups;
}

#endif
