/* SPDX-License-Identifier: GPL-2.0-only */
/* Configuration files: reading them, making the host match them, and writing them. */
#ifndef RDMA_POLICY_POLICY_H
#define RDMA_POLICY_POLICY_H

#include "policy/setting.h"

enum news {
	NEWS_CHANGE,  /* as a command; told before it is made */
	NEWS_FAILURE, /* no text: it is the present error. The rest goes on */
	NEWS_MISSING, /* a line was skipped, since its device or cgroup is not there yet */
	NEWS_NOTE
};

/* Start with the first three. */
struct policy {
	struct host *host;
	void (*tell)(enum news news, const char *text, void *context);
	void *context;

	struct string_list files;
	struct settings wanted;
	bool is_whole; /* the files describe the host: a directory, or a file as save writes it */
	bool lacks_files; /* some were wrong, and are left out */
};

/* A file, a directory of *.conf files, or "-". */
void policy_read(struct policy *policy, const char *path);
/* Make the changes that the host lacks. A dry run only tells them, and what else is set. */
int policy_apply(const struct policy *policy, bool is_dry);
void policy_free(struct policy *policy);

/* Append the present settings to @text, as a file, and what that leaves out to @omissions. */
int policy_save(struct host *host, const char *old_file, struct buffer *text,
		struct string_list *omissions);

#endif
