// SPDX-License-Identifier: GPL-2.0-only
#include "model/watch.h"

#include <pthread.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/signals.h"
#include "model/budget.h"

struct watcher {
	struct host *host;
	int fd;
	struct scope scope;
	uint64_t port_interval, ports_due;
	bool has_counts; /* from the probe */
	bool is_frugal;
	struct budget budgets[PART_COUNT];
	uint64_t cpu_paid_off[PART_COUNT]; /* as in a budget */
};

/*
 * In a frugal watch a part gets one second of a CPU in .share; together, 0.75%. However slow a
 * reading was, the next waits no more than .longest_wait seconds.
 */
static const struct {
	unsigned int share, longest_wait;
} allowances[PART_COUNT] = {
	[PART_PORTS] = { 2000, 45 },	 [PART_LIMITS] = { 600, 45 },
	[PART_COUNTS] = { 330, 45 },	 [PART_OBJECTS] = { 700, 1800 },
	[PART_COUNTERS] = { 1400, 300 }, [PART_SRQS] = { 5000, 1800 },
};

/* The threads share nothing else: a reading changes owner as its address goes through. */
static void pass(int fd, const struct reading *reading)
{
	if (TEMP_FAILURE_RETRY(write(fd, &reading, sizeof(void *))) != sizeof(void *))
		abort();
}

static struct reading *take(int fd)
{
	struct reading *reading;

	if (TEMP_FAILURE_RETRY(read(fd, &reading, sizeof(void *))) != sizeof(void *))
		abort();
	return reading;
}

static uint64_t thread_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* Without the probe the dumps are all that there is to count by, so they are not stinted. */
static bool can_afford(const struct watcher *watcher, enum part part)
{
	if (!watcher->is_frugal || (!watcher->has_counts && part >= PART_OBJECTS))
		return true;
	return watcher->cpu_paid_off[part] <= clock_now() + BUDGET_CREDIT * allowances[part].share;
}

/* The probe counts in a process of its own, which waits for nothing. */
static void pay(struct watcher *watcher, const struct reading *reading, uint64_t own_time)
{
	uint64_t *paid_off = &watcher->cpu_paid_off[reading->part];
	uint64_t time = reading->part == PART_COUNTS ? reading->took : own_time;
	uint64_t share = allowances[reading->part].share;
	uint64_t longest_wait = allowances[reading->part].longest_wait * NSEC_PER_SEC;

	*paid_off = MIN(MAX(*paid_off, reading->started) + time * share,
			reading->started + BUDGET_CREDIT * share + longest_wait);
}

static void read_if_allowed(struct watcher *watcher, enum part part)
{
	const uint64_t time_before = thread_time();
	struct reading *reading;

	if (!budget_allows(&watcher->budgets[part], clock_now()) || !can_afford(watcher, part))
		return;
	reading = reading_take(watcher->host, part, &watcher->scope);
	pay(watcher, reading, thread_time() - time_before);
	budget_spend(&watcher->budgets[part], reading->started,
		     budget_cost(reading->took, reading->state_queries));
	if (part == PART_PORTS)
		watcher->ports_due = reading->started + watcher->port_interval;
	if (part == PART_COUNTS)
		watcher->has_counts = reading->probed.count;
	pass(watcher->fd, reading);
}

static void keep_quick_parts_fresh(void *context)
{
	struct watcher *watcher = context;

	if (clock_now() < watcher->ports_due)
		return;
	read_if_allowed(watcher, PART_PORTS);
	if (watcher->has_counts)
		read_if_allowed(watcher, PART_COUNTS);
}

static void *run_rounds(void *context)
{
	struct watcher *watcher = context;
	uint64_t due = host_first_reading(watcher->host);

	/* On Linux this is for the thread alone, and the helpers that it starts. */
	if (watcher->is_frugal)
		(void)!nice(10);
	for (bool has_more = true;;) {
		take(watcher->fd);
		for_each_part(part)
			if (has_more)
				read_if_allowed(watcher, part);
		has_more = host_next_reading(watcher->host, &due, 0);
		pass(watcher->fd, NULL);
	}
	return NULL;
}

/* The rest of exit() would run the libraries' destructors under the other thread. */
static void cut_exit_short(int status, void *context)
{
	const struct watch *watch = context;

	if (!watch->in_round)
		return;
	fflush(NULL);
	_exit(status);
}

int watch_start(struct watch *watch, struct host *host, const struct scope *scope,
		uint64_t port_interval)
{
	struct watcher *watcher;
	pthread_t thread;
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return fail_errno(-errno, "Cannot make a socket pair");
	watch->fd = ends[0];
	watcher = xcalloc(1, sizeof(*watcher));
	*watcher = (struct watcher){ host, ends[1], *scope, .port_interval = port_interval };
	watcher->is_frugal = watch->is_frugal;
	watcher->scope.meanwhile = host_is_replayed(host) ? NULL : keep_quick_parts_fresh;
	watcher->scope.context = watcher;
	on_exit(cut_exit_short, watch);

	/* The new thread goes on holding the signals. */
	err = uninterrupted(pthread_create(&thread, NULL, run_rounds, watcher));
	return err ? fail_errno(-err, "Cannot start a thread") : 0;
}

void watch_ask(struct watch *watch)
{
	if (!watch->in_round)
		pass(watch->fd, NULL);
	watch->in_round = true;
}

struct reading *watch_receive(struct watch *watch)
{
	struct reading *reading = take(watch->fd);

	watch->in_round = reading != NULL;
	return reading;
}

void watch_log_error(const struct reading *reading, const struct reading *replaced)
{
	if (reading->error && !streq(reading->error, replaced->error ?: ""))
		fprintf(stderr, "Cannot read all %s. %s", part_names[reading->part],
			reading->error);
}
