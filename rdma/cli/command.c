// SPDX-License-Identifier: GPL-2.0-only
#include "cli/command.h"

static bool reaches(const struct command *command, const struct command *leaf)
{
	for (const struct keyword *keyword = command->keywords; keyword && keyword->word; keyword++)
		if (reaches(keyword->command, leaf))
			return true;
	return command == leaf;
}

void command_each_leaf(const struct command *command, const char *path, leaf_visitor visit,
		       void *context)
{
	if (!command->keywords) {
		visit(command, path, context);
		return;
	}
	if (command->implied && !reaches(command, command->implied))
		command_each_leaf(command->implied, path, visit, context);
	for (const struct keyword *keyword = command->keywords; keyword->word; keyword++) {
		AUTO_FREE char *longer = xasprintf("%s %s", path, keyword->word);

		if (!keyword->is_alias)
			command_each_leaf(keyword->command, longer, visit, context);
	}
}
