/* SPDX-License-Identifier: GPL-2.0-only */
/* The objects of the command line. */
#ifndef RDMA_CMD_COMMANDS_H
#define RDMA_CMD_COMMANDS_H

#include "cli/command.h"

extern const struct command cmd_dev;
extern const struct command cmd_link;
extern const struct command cmd_resource;
extern const struct command cmd_system;
extern const struct command cmd_statistic;
extern const struct command cmd_monitor;
extern const struct command cmd_cgroup;
extern const struct command cmd_pace;
extern const struct command cmd_usage;
extern const struct command cmd_gid;
extern const struct command cmd_top;
extern const struct command cmd_metrics;
extern const struct command cmd_doctor;
extern const struct command cmd_config;
extern const struct command cmd_report;

#endif
