// SPDX-License-Identifier: GPL-2.0-only
/* The display behind "rdma top". */
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "model/watch.h"
#include "output/stdout.h"
#include "programs/top/paint.h"
#include "programs/top/view.h"
#include "syntax/program.h"
#include "syntax/survey_params.h"

#define NSEC_PER_MSEC 1000000

struct top {
	struct program program;
	struct watch watch;
	struct model model;
	struct view view;
	uint64_t interval, count, ticks, next_tick;
	bool needs_drawing;
};

/* Readings come in bursts, so the screen waits for the last; but not while it is still empty. */
static void take_reading(struct top *top)
{
	struct reading *reading = watch_receive(&top->watch);

	top->needs_drawing |= !reading || !top->model.survey.parts[reading->part]->started;
	if (!reading)
		return;
	if (reading->part == PART_PORTS)
		top->view.ports_are_stale = true;
	else
		top->view.lower_is_stale = true;
	model_update(&top->model, reading);
}

/* False once it is time to quit. */
static bool take_keys(struct top *top)
{
	for (int key; (key = getch()) != ERR; top->needs_drawing = true) {
		/* Typing needs no rows, so a burst of it filters only once. */
		if (!top->view.is_typing)
			view_refresh(&top->view, &top->model);
		if (!view_press(&top->view, key))
			return false;
	}
	return true;
}

static bool tick(struct top *top, uint64_t now)
{
	/* During a long round nothing else would show the ports and the ages. */
	top->needs_drawing |= top->watch.in_round;
	top->next_tick = now + top->interval;
	watch_ask(&top->watch);
	return !top->count || top->ticks++ <= top->count;
}

static void run(struct top *top)
{
	struct pollfd sources[] = { { STDIN_FILENO, .events = POLLIN },
				    { top->watch.fd, .events = POLLIN } };

	while (take_keys(top)) {
		uint64_t now = clock_now();

		if (now >= top->next_tick && !tick(top, now))
			return;
		if (top->needs_drawing) {
			view_refresh(&top->view, &top->model);
			view_draw(&top->view, &top->model);
			top->needs_drawing = false;
			continue;
		}
		/* A resize interrupts this, and comes as a key. */
		if (poll(sources, ARRAY_SIZE(sources),
			 (int)((top->next_tick - now) / NSEC_PER_MSEC) + 1) <= 0)
			continue;
		if (sources[0].revents & ~POLLIN)
			return;
		if (sources[1].revents)
			take_reading(top);
	}
}

static int start(struct top *top, int argc, char **argv)
{
	struct scope scope = { .processes = true,
			       .qps = true,
			       .traffic = true,
			       .soft_traffic = true,
			       .advice = true,
			       .probe = PROBE_IF_USEFUL };
	const struct arg *args = top->program.args;
	int err = program_start(&top->program, argc, argv, top_params);

	if (err)
		return err;
	top->interval = top->program.options.interval ?: NSEC_PER_SEC;
	top->count = top->program.options.count;
	scope.devices = args[SURVEY_DEVICES].word;
	scope.excluded = args[SURVEY_EXCLUDED].word;
	survey_init(&top->model.survey);
	view_init(&top->view, args[SURVEY_BY].number);
	top->needs_drawing = true;
	err = paint_start();
	if (err)
		return err;
	err = watch_start(&top->watch, &top->program.host, &scope, top->interval);
	if (err)
		endwin();
	return err;
}

int main(int argc, char **argv)
{
	static struct top top;

	if (start(&top, argc, argv))
		return print_error();
	run(&top);
	endwin();
	return EXIT_SUCCESS;
}
