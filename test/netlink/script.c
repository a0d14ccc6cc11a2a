// SPDX-License-Identifier: GPL-2.0-only
/*
 * LD_PRELOAD=script.so stands in for the kernel behind libmnl, for replies that
 * no kernel of ours sends. NETLINK_SCRIPT names a file of these words:
 *
 *   command NAME NUMBER           a name for the rest of the script
 *   attribute NAME NUMBER TYPE    u8, u32, u64, s64, string, bytes (in hex) or nest
 *   on COMMAND                    what follows answers it; others get EINVAL
 *   on events                     what follows goes to a socket that joins a group
 *   reply NAME VALUE ...          one message; a nest's value is { NAME VALUE ... }
 *   error ERRNO TEXT              the status, and its extended ack or "-"
 *   no-socket ERRNO               no socket can be opened
 *
 * Each request is added to the file NETLINK_LOG, in the same notation.
 */
#include <errno.h>
#include <inttypes.h>
#include <libmnl/libmnl.h>
#include <rdma/rdma_netlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../programs/lib/program.h"

#define MAX_WORDS 4096
#define EVENTS "events"

enum type {
	U8,
	U32,
	U64,
	S64,
	STRING,
	BYTES,
	NEST
};

static const char *const type_names[] = { "u8", "u32", "u64", "s64", "string", "bytes", "nest" };

struct mnl_socket {
	size_t read, written;
	alignas(struct nlmsghdr) char queue[65536];
};

/* Ends with NULL. */
static char *words[MAX_WORDS + 4];

static bool is(char **word, const char *text)
{
	return *word && !strcmp(*word, text);
}

[[gnu::constructor]] static void read_script(void)
{
	const char *path = must(getenv("NETLINK_SCRIPT"), "NETLINK_SCRIPT");
	FILE *file = must(fopen(path, "r"), path);

	for (size_t i = 0; i < MAX_WORDS && fscanf(file, "%ms", &words[i]) == 1; i++) {
		if (words[i][0] == '#' && fscanf(file, "%*[^\n]") != EOF) {
			free(words[i]);
			words[i--] = NULL;
		}
	}
	fclose(file);
}

/* The words after the first KEYWORD whose NAME (if given) follows it, or NULL. */
static char **find(const char *keyword, const char *name)
{
	for (char **word = words; *word; word++)
		if (is(word, keyword) && (!name || is(word + 1, name)))
			return word + 1;
	return NULL;
}

static char **find_number(const char *keyword, unsigned int number)
{
	for (char **word = words; *word; word++)
		if (is(word, keyword) && parse_number(word[2]) == number)
			return word + 1;
	errx(1, "the script has no %s %u", keyword, number);
}

static enum type type_of(char **definition)
{
	return parse_name(definition[2], type_names, ARRAY_SIZE(type_names));
}

static void put_bytes(struct nlmsghdr *message, uint16_t number, const char *hex)
{
	uint8_t bytes[256] = {};
	size_t length = 0;

	for (; hex[0] && hex[1] && length < sizeof(bytes); hex += 2)
		bytes[length++] = strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	mnl_attr_put(message, number, length, bytes);
}

/* Returns the first word that is no attribute. */
static char **put_attributes(struct nlmsghdr *message, char **word)
{
	char **definition;

	for (; *word && (definition = find("attribute", *word)); word++) {
		uint16_t number = parse_number(definition[1]);
		struct nlattr *nest;

		word++;
		switch (type_of(definition)) {
		case U8:
			mnl_attr_put_u8(message, number, parse_number(*word));
			break;
		case U32:
			mnl_attr_put_u32(message, number, parse_number(*word));
			break;
		case U64:
		case S64:
			mnl_attr_put_u64(message, number, parse_number(*word));
			break;
		case STRING:
			mnl_attr_put_strz(message, number, *word);
			break;
		case BYTES:
			put_bytes(message, number, *word);
			break;
		case NEST:
			nest = mnl_attr_nest_start(message, number);
			word = put_attributes(message, word + 1);
			if (!is(word, "}"))
				errx(1, "the script has '%s' inside a nest", *word);
			mnl_attr_nest_end(message, nest);
			break;
		}
	}
	return word;
}

static void log_attributes(FILE *log, const void *payload, size_t length)
{
	const struct nlattr *attr;

	mnl_attr_for_each_payload(payload, length) {
		char **definition = find_number("attribute", mnl_attr_get_type(attr));
		enum type type = type_of(definition);
		size_t size = mnl_attr_get_payload_len(attr);
		uint64_t value = 0;

		fprintf(log, " %s ", definition[0]);
		if (type == STRING) {
			fputs(mnl_attr_get_str(attr), log);
		} else if (type == NEST && attr->nla_type & NLA_F_NESTED) {
			fputc('{', log);
			log_attributes(log, mnl_attr_get_payload(attr), size);
			fputs(" }", log);
		} else if (type <= U64 && size == (size_t[]){ 1, 4, 8 }[type]) {
			memcpy(&value, mnl_attr_get_payload(attr), size);
			fprintf(log, "%" PRIu64, value);
		} else {
			errx(1, "the kernel would refuse the form of %s", definition[0]);
		}
	}
}

static void log_request(const char *command, const struct nlmsghdr *request)
{
	const char *path = must(getenv("NETLINK_LOG"), "NETLINK_LOG");
	FILE *log = must(fopen(path, "a"), path);

	fputs(command, log);
	log_attributes(log, mnl_nlmsg_get_payload(request), mnl_nlmsg_get_payload_len(request));
	fputc('\n', log);
	fclose(log);
}

static struct nlmsghdr *new_message(struct mnl_socket *nl, uint16_t type, uint32_t sequence)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(nl->queue + nl->written);

	message->nlmsg_type = type;
	message->nlmsg_seq = sequence;
	return message;
}

/* Returns the word after the last reply. */
static char **queue_replies(struct mnl_socket *nl, char **word, uint16_t type, uint32_t sequence)
{
	while (is(word, "reply")) {
		struct nlmsghdr *message = new_message(nl, type, sequence);

		word = put_attributes(message, word + 1);
		nl->written += message->nlmsg_len;
	}
	return word;
}

static void queue_status(struct mnl_socket *nl, const struct nlmsghdr *request, int error,
			 const char *text)
{
	bool dump = request->nlmsg_flags & NLM_F_DUMP;
	struct nlmsghdr *message =
		new_message(nl, dump ? NLMSG_DONE : NLMSG_ERROR, request->nlmsg_seq);
	struct nlmsgerr status = { .error = -error, .msg = *request };
	size_t size = dump ? sizeof(status.error) : sizeof(status);

	message->nlmsg_flags = NLM_F_CAPPED;
	memcpy(mnl_nlmsg_put_extra_header(message, size), &status, size);
	if (text) {
		message->nlmsg_flags |= NLM_F_ACK_TLVS;
		mnl_attr_put_strz(message, NLMSGERR_ATTR_MSG, text);
	}
	nl->written += message->nlmsg_len;
}

ssize_t mnl_socket_sendto(const struct mnl_socket *nl, const void *req, size_t siz)
{
	struct mnl_socket *socket = (struct mnl_socket *)nl;
	const struct nlmsghdr *request = req;
	const char *command = *find_number("command", RDMA_NL_GET_OP(request->nlmsg_type));
	char **word = find("on", command);

	log_request(command, request);
	socket->read = socket->written = 0;
	if (!word) {
		queue_status(socket, request, EINVAL, NULL);
		return (ssize_t)siz;
	}
	word = queue_replies(socket, word + 1, request->nlmsg_type, request->nlmsg_seq);
	if (is(word, "error"))
		queue_status(socket, request, (int)parse_number(word[1]),
			     is(word + 2, "-") ? NULL : word[2]);
	else if (request->nlmsg_flags & (NLM_F_DUMP | NLM_F_ACK))
		queue_status(socket, request, 0, NULL);
	return (ssize_t)siz;
}

/* One message a read. Like a real socket, an empty one blocks. */
ssize_t mnl_socket_recvfrom(const struct mnl_socket *nl, void *buf, size_t siz)
{
	const struct nlmsghdr *message = (const void *)(nl->queue + nl->read);

	while (nl->read == nl->written)
		pause();
	if (message->nlmsg_len > siz)
		errx(1, "a scripted reply is too long");
	memcpy(buf, message, message->nlmsg_len);
	((struct mnl_socket *)nl)->read += message->nlmsg_len;
	return message->nlmsg_len;
}

int mnl_socket_bind(struct mnl_socket *nl, unsigned int groups, pid_t)
{
	char **word = find("on", EVENTS);

	if (groups && word)
		queue_replies(nl, word + 1, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, 0), 0);
	return 0;
}

struct mnl_socket *mnl_socket_open2(int bus, int)
{
	char **refusal = find("no-socket", NULL);

	if (bus != NETLINK_RDMA)
		errx(1, "only NETLINK_RDMA is scripted");
	if (!refusal)
		return calloc(1, sizeof(struct mnl_socket));
	errno = (int)parse_number(*refusal);
	return NULL;
}

int mnl_socket_setsockopt(const struct mnl_socket *, int, void *, socklen_t)
{
	return 0;
}

int mnl_socket_close(struct mnl_socket *nl)
{
	free(nl);
	return 0;
}
