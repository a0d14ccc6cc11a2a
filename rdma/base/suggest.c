// SPDX-License-Identifier: GPL-2.0-only
#include "base/suggest.h"

#include <ctype.h>
#include <limits.h>

#include "base/error.h"

#define LONGEST_WORD 40

/* Insertions, deletions, replacements and swaps that turn @a into @b. */
static unsigned int edit_distance(const char *a, const char *b)
{
	unsigned int cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
	size_t a_length = strlen(a), b_length = strlen(b);

	if (a_length > LONGEST_WORD || b_length > LONGEST_WORD)
		return UINT_MAX;
	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			unsigned int best = i + j;

			if (i && j) {
				best = cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) !=
							     tolower((unsigned char)b[j - 1]));
				best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
			}
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[a_length][b_length];
}

void suggest_offer(struct suggestions *suggestions, const char *valid)
{
	unsigned int distance = edit_distance(suggestions->typed, valid);
	struct buffer *nearest = &suggestions->nearest;

	buffer_printf(&suggestions->all, "%s%s", suggestions->all.length ? ", " : "", valid);
	if (distance > 1 + strlen(suggestions->typed) / 5)
		return;
	if (!nearest->length || distance < suggestions->distance) {
		nearest->length = 0;
		suggestions->distance = distance;
	}
	if (distance == suggestions->distance)
		buffer_printf(nearest, "%s'%s'", nearest->length ? " or " : "", valid);
}

int suggest_hint(struct suggestions *suggestions, int err)
{
	if (suggestions->nearest.length)
		error_add("Did you mean %s?", buffer_string(&suggestions->nearest));
	else if (suggestions->all.length)
		error_add("Choose from: %s.", buffer_string(&suggestions->all));
	buffer_free(&suggestions->nearest);
	buffer_free(&suggestions->all);
	return err;
}
