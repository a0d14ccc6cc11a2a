// SPDX-License-Identifier: GPL-2.0-only
/*
 * stopwatch RUNS SECONDS COMMAND...: run the command RUNS times, or fewer once
 * SECONDS have gone by, with its output thrown away. Prints the best wall time
 * in seconds and the highest peak memory in KiB. Fails if any run fails.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/program.h"

static double time_once(char **command)
{
	double start = seconds_now();
	pid_t pid = fork();
	int status;

	if (pid == 0) {
		if (freopen("/dev/null", "w", stdout))
			execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		err(1, "run %s", command[0]);
	if (status)
		errx(1, "%s failed", command[0]);
	return seconds_now() - start;
}

int main(int argc, char **argv)
{
	struct rusage usage;
	double best, deadline;

	if (argc < 4)
		errx(1, "usage: stopwatch RUNS SECONDS COMMAND...");
	deadline = seconds_now() + (double)parse_number(argv[2]);
	best = time_once(argv + 3);
	for (uint64_t runs = parse_number(argv[1]); runs > 1 && seconds_now() < deadline; runs--) {
		double seconds = time_once(argv + 3);

		if (seconds < best)
			best = seconds;
	}
	getrusage(RUSAGE_CHILDREN, &usage);
	printf("%.6f %ld\n", best, usage.ru_maxrss);
	return 0;
}
