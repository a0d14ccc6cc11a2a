// SPDX-License-Identifier: GPL-2.0-only
/* From words to a request: first down the tree of commands, then parameters and filters. */
#include "base/error.h"
#include "base/suggest.h"
#include "cli/request.h"

bool takes_other_words(const struct words *words, const struct keyword *keyword)
{
	return !keyword && !abbreviates(words_peek(words), "help");
}

static const struct keyword *find_keyword(const struct command *group, const char *word)
{
	for (const struct keyword *keyword = group->keywords; keyword->word; keyword++)
		if (abbreviates(word, keyword->word))
			return keyword;
	return NULL;
}

static int refuse_keyword(const struct command *group, const char *word)
{
	const struct command *implied = group->implied;
	struct suggestions suggestions = { .typed = word };

	error_set("Unknown %s '%s'.", group->noun ?: "parameter", word);
	if (group == &cmd_root && streq(word, "rdma"))
		return hint(-EINVAL, "Write the command without 'rdma' before it.");
	if (implied && implied->keywords && find_keyword(implied, word))
		return hint(-EINVAL, "Did you mean 'show %s'?", find_keyword(implied, word)->word);

	for (const struct keyword *keyword = group->keywords; keyword->word; keyword++)
		if (!keyword->is_alias)
			suggest_offer(&suggestions, keyword->word);
	suggest_offer(&suggestions, "help");
	return suggest_hint(&suggestions, -EINVAL);
}

static int find_command(struct request *request, struct words *words)
{
	while (request->command->keywords) {
		const struct command *group = request->command;
		const char *word = words_peek(words);
		const struct keyword *keyword = word ? find_keyword(group, word) : NULL;

		if (!word && !request->last_group)
			request->last_group = group;
		if (!word && (request->wants_help || !group->implied)) {
			request->wants_help = true;
			break;
		}
		if (!word || (!request->wants_help && group->implied_takes &&
			      group->implied_takes(words, keyword))) {
			request->command = group->implied;
			continue;
		}
		words_take(words);
		if (keyword) {
			request->command = keyword->command;
			buffer_printf(&request->path, " %s", keyword->word);
		} else if (abbreviates(word, "help")) {
			request->wants_help = true;
		} else {
			return request->wants_help ? 0 : refuse_keyword(group, word);
		}
	}
	return 0;
}

static int parse_arg(struct request *request, const struct param *param, struct words *words)
{
	struct arg *arg = arg_of(request, param);

	arg->given = true;
	if (!param->kind || (!words->count && param->flags & PARAM_VALUE_OPTIONAL))
		return 0;
	if (!words->count)
		return fail("Please provide a value after '%s' (%s).", param->word, param->help);
	arg->word = words_take(words);
	request->last_value = (struct last_value){ arg->word, .kind = param->kind };
	arg->param = param;
	arg->rest = words;
	return param->kind->parse(arg);
}

/* A keyword that was given already is not what an abbreviation means. */
static const struct param *find_param(struct request *request, const char *word, bool exact)
{
	for_each_param(param, request->command->params)
		if (param->word &&
		    (exact ? streq(word, param->word) :
			     abbreviates(word, param->word) && !arg_of(request, param)->given))
			return param;
	return NULL;
}

static const struct record_type *filtered_type(const struct request *request)
{
	return takes_filters(request->command) ? request->command->records : NULL;
}

static const char *find_filter_key(const struct record_type *type, const char *word, bool exact)
{
	bool (*matches)(const char *, const char *) = exact ? streq : abbreviates;

	if (!type)
		return NULL;
	for (const char *const *key = type->first_keys; key && *key; key++)
		if (matches(word, *key))
			return *key;
	for_each_field(field, type)
		if (field_is_filter(field) && matches(word, field->label))
			return field->label;
	return NULL;
}

static int parse_filter(struct request *request, const char *key, struct words *words)
{
	const struct field *field = field_find(request->command->records, key);

	if (field && words->count) {
		request->last_value = (struct last_value){ words_peek(words), .field = field };
		return filter_add(&request->filter, field, words_take(words));
	}
	request->unfinished_filter = field;
	error_set("Unsupported filter option: %s", key);
	if (field)
		return hint(-EINVAL, "It needs a value after it.");
	return hint(-EINVAL, "The kernel does not report it, so nothing can be selected by it.");
}

static int refuse_word(struct request *request, const char *word)
{
	const struct record_type *type = filtered_type(request);
	struct suggestions suggestions = { .typed = word };

	for_each_param(param, request->command->params)
		if (param->word && !arg_of(request, param)->given)
			suggest_offer(&suggestions, param->word);
	if (!type) {
		suggest_hint(&suggestions, fail("Unknown parameter '%s'.", word));
		if (request->command->remedy)
			error_add("%s", request->command->remedy);
		return -EINVAL;
	}
	for_each_field(field, type)
		if (field_is_filter(field))
			suggest_offer(&suggestions, field->label);
	return suggest_hint(&suggestions, fail("Unsupported filter option: %s", word));
}

static int parse_keyword(struct request *request, struct words *words)
{
	const char *word = words_take(words);

	for (int exact = 1; exact >= 0; exact--) {
		const struct param *param = find_param(request, word, exact);
		const char *key = find_filter_key(filtered_type(request), word, exact);

		if (param && !arg_of(request, param)->given)
			return parse_arg(request, param, words);
		/* As with any filter, the first value counts. */
		if (param && param->kind && filtered_type(request) && words_take(words))
			return 0;
		if (param)
			return fail("'%s' is given twice; give it once.", param->word);
		if (key)
			return parse_filter(request, key, words);
	}
	if (!abbreviates(word, "help"))
		return refuse_word(request, word);
	request->wants_help = true;
	return 0;
}

static int parse_positional(struct request *request, struct words *words)
{
	for_each_param(param, request->command->params) {
		const char *word = words_peek(words);
		int err;

		if (param->word || !word)
			continue;
		if (!(param->flags & PARAM_REQUIRED) &&
		    (find_param(request, word, false) ||
		     find_filter_key(filtered_type(request), word, false)))
			continue;
		err = parse_arg(request, param, words);
		if (err)
			return err;
	}
	return 0;
}

static int check_complete(struct request *request)
{
	CLEANUP(buffer_free) struct buffer alternatives = {};
	unsigned int chosen = 0;

	for_each_param(param, request->command->params) {
		const char *name = param->word ?: param->kind->metavar;
		bool given = arg_of(request, param)->given;

		if (param->flags & PARAM_REQUIRED && !given)
			return fail("Please provide %s (%s).", name, param->help);
		if (param->flags & PARAM_ONE_OF) {
			buffer_printf(&alternatives, "%s%s", alternatives.length ? ", " : "", name);
			chosen += given;
		}
	}
	if (alternatives.length && chosen != 1)
		return fail("Please provide %s of: %s.", chosen ? "only one" : "one",
			    buffer_string(&alternatives));
	return 0;
}

/* Where a device can stand, one that is named help wins, as in iproute2. -h is always help. */
static bool asks_for_help(const struct command *command, const struct words *words)
{
	const struct param *first = command->params;
	bool takes_device = first && first->kind && !first->word &&
			    starts_with(first->kind->metavar ?: "", "DEV");

	if (!words->count)
		return command->help_if_bare;
	return words->count == 1 && streq(words_peek(words), "help") &&
	       !(takes_device && arg_device_exists("help"));
}

static int parse_leaf(struct request *request, struct words *words)
{
	int err;

	if (asks_for_help(request->command, words)) {
		request->wants_help = true;
		return 0;
	}
	err = parse_positional(request, words);
	while (!err && words->count && !request->wants_help)
		err = parse_keyword(request, words);
	return err || request->wants_help ? err : check_complete(request);
}

/*
 * "--" only ends the options, except to a command that takes what follows it whole. If one stands
 * before the command's own arguments, as it must when one of them starts with -, a second counts.
 */
static void split_tail(struct request *request, struct words all, struct words *rest,
		       size_t after_dashes)
{
	size_t count = after_dashes;

	if (after_dashes >= rest->count) {
		size_t own = 0;

		while (own < rest->count && !streq(rest->next[own], "--"))
			own++;
		if (own == rest->count)
			return;
		count = --rest->count - own;
	}
	request->tail = (struct words){ all.next + all.count - count, count };
	rest->count -= count;
}

int request_parse(struct request *request, const struct options *options, struct words words)
{
	AUTO_FREE char **plain = xcalloc(words.count, sizeof(*plain));
	struct words rest = { plain, 0 };
	size_t before_tail = words.count;
	int err;

	*request = (struct request){ options, &cmd_root, .wants_help = options->help };
	buffer_add_string(&request->path, "rdma");
	for (size_t i = 0; i < words.count; i++) {
		if (before_tail == words.count && streq(words.next[i], "--"))
			before_tail = i;
		else
			plain[rest.count++] = words.next[i];
	}

	err = find_command(request, &rest);
	if (err || request->wants_help)
		return err;
	if (request->command->tail && before_tail < words.count)
		split_tail(request, words, &rest, words.count - before_tail - 1);
	return parse_leaf(request, &rest);
}

void request_free(struct request *request)
{
	for (size_t i = 0; i < PARAM_LIMIT; i++) {
		ranges_free(&request->args[i].list);
		free(request->args[i].text);
	}
	sink_discard(request->sink);
	filter_free(&request->filter);
	buffer_free(&request->path);
}
