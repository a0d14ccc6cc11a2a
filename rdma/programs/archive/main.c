// SPDX-License-Identifier: GPL-2.0-only
/* rdma-archive pack|unpack, from standard input to standard output. See kernel/recording_file.h. */
#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"
#include "kernel/recording_file.h"

#define DIRECTORY "rdma-report/"
#define MEMBERS_MAX 1000
#define BYTE_ORDER_NAME (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "big-endian" : "little-endian")

[[noreturn]] PRINTF_LIKE(1) static void quit(const char *format, ...)
{
	fputs(formatted(format), stderr);
	_exit(EXIT_FAILURE);
}

static la_ssize_t must(struct archive *archive, la_ssize_t result)
{
	if (result < 0)
		quit("%s.", archive_error_string(archive) ?: "The archive is damaged");
	return result;
}

static void add_member(struct archive *archive, const char *name, const char *data, size_t size)
{
	struct archive_entry *entry = must_allocate(archive_entry_new());
	AUTO_FREE char *path = xasprintf(DIRECTORY "%s", name);

	archive_entry_set_pathname(entry, path);
	archive_entry_set_mode(entry, AE_IFREG | 0600);
	archive_entry_set_size(entry, (la_int64_t)size);
	archive_entry_set_mtime(entry, time(NULL), 0);
	must(archive, archive_write_header(archive, entry));
	must(archive, archive_write_data(archive, data, size));
	archive_entry_free(entry);
}

static void pack(void)
{
	struct archive *archive = must_allocate(archive_write_new());
	AUTO_FREE char *format = xasprintf("%s %d %s\nrdma-tool %s\n", RECORDING_FORMAT,
					   RECORDING_VERSION, BYTE_ORDER_NAME, RDMA_VERSION);
	CLEANUP(buffer_free) struct buffer members = {};

	must(archive, archive_write_add_filter_gzip(archive));
	must(archive, archive_write_set_format_pax_restricted(archive));
	must(archive, archive_write_set_bytes_in_last_block(archive, 1));
	must(archive, archive_write_open_fd(archive, STDOUT_FILENO));
	if (buffer_read(&members, STDIN_FILENO))
		quit("Cannot read what is to be packed.");
	add_member(archive, "format", format, strlen(format));
	for (const char *name = buffer_string(&members), *end = name + members.length;
	     name < end;) {
		const char *data = name + strlen(name) + 1 + sizeof(uint64_t);
		uint64_t size = UINT64_MAX;

		if (data <= end)
			memcpy(&size, data - sizeof(size), sizeof(size));
		if (data > end || size > (uint64_t)(end - data))
			quit("What is to be packed is cut short.");
		add_member(archive, name, data, size);
		name = data + size;
	}
	must(archive, archive_write_close(archive));
	archive_write_free(archive);
}

static void check_format(struct archive *archive)
{
	char text[128] = "";
	const char *rest = text + strlen(RECORDING_FORMAT " ");
	uint64_t version;

	must(archive, archive_read_data(archive, text, sizeof(text) - 1));
	if (!starts_with(text, RECORDING_FORMAT " ") || !number_scan(&rest, 10, &version) ||
	    !version)
		quit("It does not say that it is one.");
	if (version > RECORDING_VERSION)
		quit("It has format %" PRIu64 ", and this rdma reads up to %d; upgrade it.",
		     version, RECORDING_VERSION);
	if (*rest != ' ' || !starts_with(rest + 1, BYTE_ORDER_NAME))
		quit("It comes from a host of another byte order. Read it on one such, or read its text files.");
}

static void copy_member(struct archive *archive)
{
	char block[65536];

	for (la_ssize_t length;
	     (length = must(archive, archive_read_data(archive, block, sizeof(block))));)
		if (buffer_write(&(struct buffer){ block, .length = length }, STDOUT_FILENO))
			quit("There is no memory for its answers.");
}

/* Nothing is written to the disk, so a member's name and type can do no harm. */
static void unpack(void)
{
	struct archive *archive = must_allocate(archive_read_new());
	bool has_format = false, has_answers = false;
	uint64_t room = RECORDING_SIZE_MAX + BUFSIZ;
	struct archive_entry *entry;

	must(archive, archive_read_support_filter_gzip(archive));
	must(archive, archive_read_support_format_tar(archive));
	must(archive, archive_read_open_fd(archive, STDIN_FILENO, BUFSIZ));
	for (int members = 0; !has_format || !has_answers; members++) {
		const char *name;

		if (members == MEMBERS_MAX ||
		    must(archive, archive_read_next_header(archive, &entry)) == ARCHIVE_EOF)
			quit("It has no member '%s'.", has_format ? RECORDING_ANSWERS : "format");
		if ((uint64_t)archive_entry_size(entry) > room)
			quit("It unpacks to more than %zu MiB.", RECORDING_SIZE_MAX >> 20);
		room -= archive_entry_size(entry);
		name = basename(archive_entry_pathname(entry) ?: "");
		if (!has_format && (has_format = streq(name, "format")))
			check_format(archive);
		else if (!has_answers && (has_answers = streq(name, RECORDING_ANSWERS)))
			copy_member(archive);
	}
	archive_read_free(archive);
}

int main(int argc, char **argv)
{
	if (argc == 2 && streq(argv[1], "pack"))
		pack();
	else if (argc == 2 && streq(argv[1], "unpack"))
		unpack();
	else
		quit("This is a part of rdma; run 'rdma report FILE'.\n");
	return EXIT_SUCCESS;
}
