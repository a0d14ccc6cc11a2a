/* SPDX-License-Identifier: GPL-2.0-only */
/* What is on the screen: ports above, and below them owners or the QPs of one. */
#ifndef RDMA_PROGRAMS_TOP_VIEW_H
#define RDMA_PROGRAMS_TOP_VIEW_H

#include "model/usage.h"
#include "programs/top/list.h"
#include "programs/top/model.h"

struct view {
	struct list ports, owners, qps;
	enum grouping by;
	struct buffer filter; /* of the lower list */
	char *followed;	      /* the owner that the cursor stays on, as rows move */
	char *opened;	      /* the owner whose QPs are shown, or NULL */
	bool ports_have_focus, is_typing, shows_help;
	/* The rows no longer match the model or the settings, and may point to freed memory. */
	bool ports_are_stale, lower_is_stale;

	struct usage_table table;
	void *port_rows, *owner_rows, *qp_rows;
};

void view_init(struct view *view, enum grouping by);
/* Make the rows again, if they are stale. */
void view_refresh(struct view *view, const struct model *model);
/* Words for the owner under the cursor, which also tell it from any other; or NULL. Free them. */
char *view_selected_owner(const struct view *view);

static inline struct list *view_lower(struct view *view)
{
	return view->opened ? &view->qps : &view->owners;
}

void view_draw(struct view *view, const struct model *model);
/* False if the key means quit. */
bool view_press(struct view *view, int key);

#endif
