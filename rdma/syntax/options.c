// SPDX-License-Identifier: GPL-2.0-only
#include "syntax/options.h"

#include <getopt.h>
#include <limits.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/units.h"

enum {
	OPTION_WORD = 1,
	OPTION_TABLE = CHAR_MAX + 1,
	OPTION_COLUMNS,
	OPTION_SORT,
	OPTION_INTERVAL,
	OPTION_COUNT,
	OPTION_FROM
};

const struct option_info option_table[] = {
	{ "version", 'V', NULL, "print the version" },
	{ "help", 'h', NULL, "print help for the command" },
	{ "details", 'd', NULL, "more fields; given twice, also the driver's" },
	{ "json", 'j', NULL, "print JSON" },
	{ "pretty", 'p', NULL, "indent JSON" },
	{ "raw", 'r', NULL, "the driver's own bytes for a qp, cq, mr or srq" },
	{ "oneline", 'o', NULL, "keep each record on one line" },
	{ "batch", 'b', "FILE", "run the commands in FILE; - is standard input" },
	{ "force", 'f', NULL, "go on with a batch after a failure" },
	{ "table", OPTION_TABLE, NULL, "an aligned table, with units and a header" },
	{ "columns", OPTION_COLUMNS, "LIST", "only these fields; a table, unless with -j" },
	{ "sort", OPTION_SORT, "KEY", "sort by this field; -KEY for largest first" },
	{ "interval", OPTION_INTERVAL, "SECONDS", "rates in place of totals, this often" },
	{ "count", OPTION_COUNT, "N", "stop after N intervals" },
	{ "from", OPTION_FROM, "FILE", "read a recording of 'rdma report', not this host" },
	{},
};

struct getopt_tables {
	struct option longs[ARRAY_SIZE(option_table)];
	char shorts[2 * ARRAY_SIZE(option_table) + 3];
};

static void make_getopt_tables(struct getopt_tables *tables)
{
	/* Give us the other words in their place, and leave the complaints to us. */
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

static int settle_format(struct output_options *output, bool json, bool table)
{
	if (json && table)
		return fail("-j and --table are two formats; choose one.");
	if (json)
		output->format = OUTPUT_JSON;
	else if (table || output->columns)
		output->format = OUTPUT_TABLE;
	return 0;
}

static int settle_repeats(struct options *options, const char *interval, const char *count)
{
	const uint64_t shortest = NSEC_PER_SEC / 100, longest = NSEC_PER_SEC * 24 * 60 * 60;

	if (interval && (!units_parse_seconds(interval, &options->interval) ||
			 options->interval < shortest || options->interval > longest))
		return fail("--interval must be from 0.01 to 86400 seconds, not '%s'.", interval);
	if (count && (!number_parse(count, &options->count) || !options->count))
		return fail("--count must be a whole number from 1 up, not '%s'.", count);
	if (count && !interval)
		return fail("--count counts intervals; give --interval SECONDS too.");
	return 0;
}

int options_parse(int argc, char **argv, struct options *options, struct words *words)
{
	struct getopt_tables tables = {};
	const char *interval = NULL, *repeats = NULL;
	bool json = false, table = false;
	int count = 0;

	make_getopt_tables(&tables);
	*options = (struct options){};
	/* Make getopt start afresh, and leave optind at the first argument. */
	optind = 0;
	(void)getopt(1, argv, tables.shorts);

	while (optind < argc && !streq(argv[optind], "--")) {
		const char *word = argv[optind];

		/* To iproute2 this has one meaning. */
		if (streq(word, "--f"))
			argv[optind] = "--force";
		switch (next_option(argc, argv, &tables)) {
		case OPTION_WORD:
			argv[++count] = optarg;
			break;
		case 'V':
			options->version = true;
			return 0;
		case 'h':
			options->help = true;
			break;
		case 'd':
			options->output.detail++;
			break;
		case 'j':
			json = true;
			break;
		case 'p':
			options->output.pretty = true;
			break;
		case 'r':
			options->raw = true;
			break;
		case 'o':
			options->output.oneline = true;
			break;
		case 'b':
			options->batch = optarg;
			break;
		case 'f':
			options->force = true;
			break;
		case OPTION_TABLE:
			table = true;
			break;
		case OPTION_COLUMNS:
			options->output.columns = optarg;
			break;
		case OPTION_SORT:
			options->output.sort = optarg;
			break;
		case OPTION_INTERVAL:
			interval = optarg;
			break;
		case OPTION_COUNT:
			repeats = optarg;
			break;
		case OPTION_FROM:
			options->from = optarg;
			break;
		case ':':
			return fail("%s option requires an argument", word);
		default:
			return refuse_option(word);
		}
	}
	while (optind < argc)
		argv[++count] = argv[optind++];
	*words = (struct words){ argv + 1, count };
	return settle_format(&options->output, json, table) ?:
		       settle_repeats(options, interval, repeats);
}
