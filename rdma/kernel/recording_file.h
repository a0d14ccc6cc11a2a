/* SPDX-License-Identifier: GPL-2.0-only */
/* The archive that holds a recording. The helper rdma-archive packs and unpacks it. */
#ifndef RDMA_KERNEL_RECORDING_FILE_H
#define RDMA_KERNEL_RECORDING_FILE_H

#include "kernel/host.h"
#include "kernel/recording.h"

#define RECORDING_FORMAT "rdma-recording"
/* What users have stored must always open: a later version adds a reader, and keeps this one. */
#define RECORDING_VERSION 1
#define RECORDING_ANSWERS "answers"

/* For the helper, each member is its name with a NUL, its size in 8 bytes, and its bytes. */
void recording_add_member(struct buffer *members, const char *name, const struct buffer *content);
/* The answers, and then @members. Only its owner can read the file. */
int recording_write(const struct recording *recording, const struct buffer *members,
		    const char *path);

/* Make @host replay these answers, which it takes over. */
int recording_replay(struct host *host, struct buffer *answers);
/* The same from an archive. This also bounds the memory of the process. */
int recording_open(struct host *host, const char *path);
/* Close @host, and the recording that those two gave it, even if they failed. */
void recording_close(struct host *host);

#endif
