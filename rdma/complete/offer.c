// SPDX-License-Identifier: GPL-2.0-only
#include "complete/complete.h"

#include "base/text.h"
#include "output/stdout.h"

void offer(const struct completion *completion, const char *candidate, const char *help)
{
	/* A shell would write a control character to the terminal as it is. */
	if (!starts_with(candidate, completion->typed) || !text_is_printable(candidate))
		return;
	buffer_add(&stdout_buffer, completion->word, completion->typed - completion->word);
	buffer_printf(&stdout_buffer, "%s\t%s\n", candidate, help ?: "");
}

void skip_list_items(struct completion *completion)
{
	const char *comma = strrchr(completion->typed, ',');

	if (comma)
		completion->typed = comma + 1;
}
