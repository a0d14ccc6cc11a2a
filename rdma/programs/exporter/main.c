// SPDX-License-Identifier: GPL-2.0-only
/* The server behind "rdma metrics listen". */
#include <event2/buffer.h>
#include <event2/event.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "metrics/metrics.h"
#include "model/watch.h"
#include "output/stdout.h"
#include "programs/exporter/connections.h"
#include "programs/exporter/pages.h"
#include "syntax/survey_params.h"

/* How long a scrape waits for fresh figures: half of Prometheus's default timeout. */
#define PATIENCE_SECONDS 5
#define SECOND_LOOK_USEC 250000
/* With this many scrapes waiting, they get the last figures at once. */
#define WAITING_MAX (CONNECTION_LIMIT / 2)

struct server {
	struct program program;
	struct watch watch;
	struct survey survey;
	VEC(struct evhttp_request *) waiting;
	struct event *patience, *second_look;
	bool has_looked_twice;
	struct pages pages;
};

static bool wants_body(const struct evhttp_request *request)
{
	return evhttp_request_get_command(request) != EVHTTP_REQ_HEAD;
}

static void reply(struct evhttp_request *request, const char *type)
{
	evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type", type);
	evhttp_send_reply(request, HTTP_OK, "OK", NULL);
}

static void answer_waiting(evutil_socket_t, short, void *context)
{
	struct server *server = context;
	struct buffer *text;

	evtimer_del(server->patience);
	server->has_looked_twice = false;
	if (!server->waiting.count)
		return;
	text = pages_add(&server->pages);
	if (text)
		metrics_write(text, &server->survey, metrics_limit(server->program.args));
	vec_for_each(request, &server->waiting) {
		if (wants_body(*request))
			pages_lend_newest(&server->pages,
					  evhttp_request_get_output_buffer(*request));
		reply(*request, "text/plain; version=0.0.4; charset=utf-8");
	}
	server->waiting.count = 0;
}

static void look_again(evutil_socket_t, short, void *server)
{
	watch_ask(&((struct server *)server)->watch);
}

/* On a busy port a sequence number goes round between two scrapes, but not in a moment. */
static void end_round(struct server *server)
{
	if (server->waiting.count && !server->has_looked_twice &&
	    survey_may_have_wrapped(&server->survey)) {
		server->has_looked_twice = true;
		evtimer_add(server->second_look, &(struct timeval){ .tv_usec = SECOND_LOOK_USEC });
	} else {
		answer_waiting(-1, 0, server);
	}
}

static void take_reading(evutil_socket_t, short, void *context)
{
	struct server *server = context;
	struct reading *reading = watch_receive(&server->watch), *replaced;

	if (!reading) {
		end_round(server);
		return;
	}
	replaced = survey_update(&server->survey, reading);
	if (reading->error && !streq(reading->error, replaced->error ?: ""))
		fprintf(stderr, "Cannot read all %s. %s", part_names[reading->part],
			reading->error);
	reading_free(replaced);
}

static void take_scrape(struct evhttp_request *request, void *context)
{
	struct server *server = context;

	if (!server->waiting.count)
		evtimer_add(server->patience, &(struct timeval){ .tv_sec = PATIENCE_SECONDS });
	vec_push(&server->waiting, request);
	connections_keep(request);
	watch_ask(&server->watch);
	if (server->waiting.count == WAITING_MAX)
		answer_waiting(-1, 0, server);
}

static void point_to_metrics(struct evhttp_request *request, void *)
{
	static const char text[] = "The metrics are at /metrics.\n";

	if (wants_body(request))
		evbuffer_add(evhttp_request_get_output_buffer(request), text, strlen(text));
	reply(request, "text/plain");
}

/* There is nothing to save, and the other thread may be deep in a dump. */
static void stop(int)
{
	_exit(EXIT_SUCCESS);
}

static int serve(struct server *server, const struct arg *listen)
{
	AUTO_FREE char *port = xasprintf("%" PRIu64, listen->number);
	struct scope scope = metrics_scope(server->program.args);
	const char *address = listen->text ?: "";
	struct event_base *base = must_allocate(event_base_new());
	struct evhttp *http = must_allocate(evhttp_new(base));
	int err = connections_listen(base, http, address, port);

	/* Unlike a single scrape, a server has two readings to compare. */
	scope.traffic = true;
	err = err   ?:
		      watch_start(&server->watch, &server->program.host, &scope,
				  NSEC_PER_SEC * PATIENCE_SECONDS);
	if (err)
		return err;
	survey_init(&server->survey);
	server->patience = must_allocate(evtimer_new(base, answer_waiting, server));
	server->second_look = must_allocate(evtimer_new(base, look_again, server));
	event_add(must_allocate(event_new(base, server->watch.fd, EV_READ | EV_PERSIST,
					  take_reading, server)),
		  NULL);

	evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
	evhttp_set_cb(http, "/metrics", take_scrape, server);
	evhttp_set_cb(http, "/", point_to_metrics, NULL);

	signal(SIGPIPE, SIG_IGN);
	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	fprintf(stderr, "Serving /metrics on %s port %s.\n", address, port);
	event_base_dispatch(base);
	perror("The event loop failed");
	_exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	static struct server server;

	if (!program_start(&server.program, argc, argv, metrics_params))
		serve(&server, &server.program.args[METRICS_LISTEN]);
	return print_error();
}
