// SPDX-License-Identifier: GPL-2.0-only
#include "syntax/options.h"

#include <getopt.h>
#include <limits.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/units.h"

#define OPTION_WORD 1
#define LONG_ONLY(place) (CHAR_MAX + (place))
#define INTO(member) offsetof(struct options, member)

const struct option_info option_table[] = {
	{ "version", 'V', INTO(version), NULL, "print the version" },
	{ "help", 'h', INTO(help), NULL, "print help for the command" },
	{ "details", 'd', INTO(output.detail), NULL,
	  "more fields; given twice, also the driver's" },
	{ "json", 'j', INTO(json), NULL, "print JSON" },
	{ "pretty", 'p', INTO(output.pretty), NULL, "indent JSON" },
	{ "raw", 'r', INTO(raw), NULL, "the driver's own bytes for a qp, cq, mr or srq" },
	{ "oneline", 'o', INTO(output.oneline), NULL, "keep each record on one line" },
	{ "batch", 'b', INTO(batch), "FILE", "run the commands in FILE; - is standard input" },
	{ "force", 'f', INTO(force), NULL, "go on with a batch after a failure" },
	{ "table", LONG_ONLY(1), INTO(table), NULL, "an aligned table, with units and a header" },
	{ "columns", LONG_ONLY(2), INTO(output.columns), "LIST",
	  "only these fields; a table, unless with -j" },
	{ "sort", LONG_ONLY(3), INTO(output.sort), "KEY",
	  "sort by this field; -KEY for largest first" },
	{ "interval", LONG_ONLY(4), INTO(typed_interval), "SECONDS",
	  "rates in place of totals, this often" },
	{ "count", LONG_ONLY(5), INTO(typed_count), "N", "stop after N intervals" },
	{ "from", LONG_ONLY(6), INTO(from), "FILE",
	  "read a recording of 'rdma report', not this host" },
	{},
};

struct getopt_tables {
	struct option longs[ARRAY_SIZE(option_table)];
	char shorts[2 * ARRAY_SIZE(option_table) + 3];
};

static void make_getopt_tables(struct getopt_tables *tables)
{
	/* Give us the other arguments in their place, and leave the complaints to us. */
	char *end = stpcpy(tables->shorts, "-:");

	for (size_t i = 0; option_table[i].name; i++) {
		const struct option_info *info = &option_table[i];

		tables->longs[i] =
			(struct option){ info->name, info->metavar != NULL, NULL, info->letter };
		if (info->letter > CHAR_MAX)
			continue;
		*end++ = (char)info->letter;
		if (info->metavar)
			*end++ = ':';
	}
}

/* -json is the long option, as iproute2's manual has it; but -pr is -p and -r. */
static int next_option(int argc, char **argv, const struct getopt_tables *tables)
{
	const char *word = argv[optind];
	bool is_cluster = word && *word && !word[1 + strspn(word + 1, tables->shorts)];

	return (is_cluster ? getopt_long : getopt_long_only)(argc, argv, tables->shorts,
							     tables->longs, NULL);
}

static int refuse_option(const char *word)
{
	AUTO_FREE char *typed = xasprintf("--%s", word + strspn(word, "-"));
	struct suggestions suggestions = { .typed = typed };

	for (const struct option_info *info = option_table; info->name; info++) {
		AUTO_FREE char *valid = xasprintf("--%s", info->name);

		suggest_offer(&suggestions, valid);
	}
	error_set("Unknown option.");
	error_add("'%s' is not an option of rdma. An argument that starts with - goes after --.",
		  word);
	return suggest_hint(&suggestions, -EINVAL);
}

static int store(struct options *options, int letter, const char *word)
{
	const struct option_info *info = option_table;

	while (info->name && info->letter != letter)
		info++;
	if (!info->name)
		return letter == ':' ? fail("%s option requires an argument", word) :
				       refuse_option(word);
	if (letter == 'd')
		options->output.detail++;
	else if (info->metavar)
		*(const char **)((char *)options + info->offset) = optarg;
	else
		*((bool *)options + info->offset) = true;
	return 0;
}

static int settle(struct options *options)
{
	const char *interval = options->typed_interval, *count = options->typed_count;
	const uint64_t shortest = NSEC_PER_SEC / 100, longest = NSEC_PER_SEC * 24 * 60 * 60;

	if (options->json && options->table)
		return fail("-j and --table are two formats; choose one.");
	if (options->json || options->table || options->output.columns)
		options->output.format = options->json ? OUTPUT_JSON : OUTPUT_TABLE;
	if (interval && (!units_parse_seconds(interval, &options->interval) ||
			 options->interval < shortest || options->interval > longest))
		return fail("--interval must be from 0.01 to 86400 seconds, not '%s'.", interval);
	if (count && (!number_parse(count, &options->count) || !options->count))
		return fail("--count must be a whole number from 1 up, not '%s'.", count);
	if (count && !interval)
		return fail("--count counts intervals; give --interval SECONDS too.");
	return 0;
}

int options_parse(int argc, char **argv, struct options *options, struct arguments *arguments)
{
	struct getopt_tables tables = {};
	int count = 0, err = 0;

	make_getopt_tables(&tables);
	*options = (struct options){};
	/* Make getopt start afresh, and leave optind at the first argument. */
	optind = 0;
	getopt(1, argv, tables.shorts); /* NOLINT(bugprone-unused-return-value) */

	while (!err && !options->version && optind < argc && !streq(argv[optind], "--")) {
		const char *word = argv[optind];
		int letter;

		/* To iproute2 this has one meaning. */
		if (streq(word, "--f"))
			argv[optind] = "--force";
		letter = next_option(argc, argv, &tables);
		if (letter == OPTION_WORD)
			argv[++count] = optarg;
		else
			err = store(options, letter, word);
	}
	while (optind < argc)
		argv[++count] = argv[optind++];
	*arguments = (struct arguments){ argv + 1, count };
	return err || options->version ? err : settle(options);
}
