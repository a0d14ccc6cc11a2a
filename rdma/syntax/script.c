// SPDX-License-Identifier: GPL-2.0-only
#include "syntax/script.h"

#include "base/error.h"
#include "base/text.h"

#define BLANKS " \t\r"
#define BYTE_ORDER_MARK "\ufeff"
#define NO_BREAK_SPACE "\xc2\xa0"

int script_open(struct script *script, const char *name)
{
	*script = (struct script){ name, .file = streq(name, "-") ? stdin : fopen(name, "re") };
	return script->file ? 0 : fail_errno(-errno, "Cannot open file \"%s\" for reading", name);
}

void script_close(struct script *script)
{
	if (script->file && script->file != stdin)
		fclose(script->file);
	buffer_free(&script->line);
	buffer_free(&script->uncut);
	vec_free(&script->arguments);
}

/* Append the next line of the file, less its end. Not getline(), which has no limit. */
static int read_line(struct script *script)
{
	struct buffer *line = &script->line;
	int c;

	script->line_number++;
	script->ended = true;
	while ((c = getc_unlocked(script->file)) != EOF && c != '\n') {
		if (c == '\r') {
			c = getc_unlocked(script->file);
			if (c != '\n' && c != '\r')
				ungetc(c, script->file);
			if (c == '\r')
				continue;
			break;
		}
		if (!c)
			return fail(
				"The file has a NUL byte, so it is UTF-16 or not text; save it as UTF-8.");
		if (line->length >= SCRIPT_LINE_MAX)
			return fail("The line is longer than %zu bytes; split the command.",
				    SCRIPT_LINE_MAX);
		buffer_add_char(line, (char)c);
	}
	if (ferror(script->file))
		return fail_errno(-errno, "Cannot read \"%s\"", script->name);
	script->ended = c == EOF;
	return 0;
}

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

/* The quote that closes the one at @text, or the end of the text. */
static char *closing_quote(const struct script *script, char *text)
{
	char quote = *text++;

	for (; *text && *text != quote; text++)
		if (script->has_escapes && quote == '"' && *text == '\\' && text[1])
			text++;
	return text;
}

/* In a batch, as in iproute2's, a # starts one also within an argument that is not quoted. */
static char *find_comment(struct script *script, char *text)
{
	if (starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	while (*(text += strspn(text, BLANKS)) && *text != '#') {
		const char *argument = text;
		bool is_quoted = is_quote(*text);

		if (is_quoted)
			text = closing_quote(script, text);
		text += strcspn(text, script->has_escapes ? BLANKS : BLANKS "#");
		if (*text == '#' && !is_quoted)
			buffer_add(&script->uncut, argument, strcspn(argument, BLANKS));
	}
	return text;
}

static int read_command(struct script *script)
{
	struct buffer *line = &script->line;

	line->length = 0;
	for (;;) {
		size_t start = line->length;
		int err = read_line(script);

		if (err)
			return err;
		buffer_string(line);
		script->uncut.length = 0;
		line->length = find_comment(script, line->data + start) - line->data;
		while (line->length > start && strchr(BLANKS, line->data[line->length - 1]))
			line->length--;
		if (line->length == start || line->data[line->length - 1] != '\\')
			return 0;
		if (script->ended)
			return fail("The last line ends in \\, but no line follows; remove it.");
		line->length--;
	}
}

/* Not \xNN: systemd puts that in the names of cgroups, and it would change them in silence. */
static int unescape(char *word)
{
	char *to = word;

	for (const char *from = word; *from; from++) {
		if (*from != '\\') {
			*to++ = *from;
		} else if (from[1] == '\\' || from[1] == '"') {
			*to++ = *++from;
		} else if (strspn(from + 1, "01234567") >= 3 && from[1] <= '3' &&
			   !starts_with(from, "\\000")) {
			*to++ = (char)strtoul((char[]){ from[1], from[2], from[3], '\0' }, NULL, 8);
			from += 3;
		} else {
			return fail(
				"Between double quotes, write \\\\ for a backslash, \\\" for a quote and \\001 to \\377 for a byte.");
		}
	}
	*to = '\0';
	return 0;
}

/* Find where the word at @text ends. */
static int delimit(const struct script *script, char *text, char **end)
{
	bool is_partly_quoted;

	if (is_quote(*text)) {
		*end = closing_quote(script, text);
		if (!**end)
			return fail("Unterminated quoted string: add the closing %c.", *text);
		is_partly_quoted = strcspn(*end + 1, BLANKS);
	} else {
		*end = text + strcspn(text, BLANKS);
		if (memmem(text, *end - text, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
			return fail("The line has a no-break space; type a plain one.");
		is_partly_quoted =
			memchr(text, '"', *end - text) || memchr(text, '\'', *end - text);
	}
	if (script->has_escapes && is_partly_quoted)
		return fail(
			"An argument is only partly quoted; put quotes around the whole argument.");
	return 0;
}

static int split(struct script *script, char *text)
{
	while (*(text += strspn(text, BLANKS))) {
		bool is_escaped = script->has_escapes && *text == '"';
		char *word = text + is_quote(*text), *end;
		int err = delimit(script, text, &end);

		if (err)
			return err;
		text = end + (*end != '\0');
		*end = '\0';
		err = is_escaped ? unescape(word) : 0;
		if (err)
			return err;
		vec_push(&script->arguments, word);
	}
	return 0;
}

int script_next(struct script *script, struct arguments *arguments)
{
	int err = read_command(script);
	char *text = buffer_string(&script->line);

	/* Not only on line 1, since files get joined with cat. */
	if (starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	script->arguments.count = 0;
	err = err ?: split(script, text);
	*arguments = (struct arguments){ script->arguments.items, script->arguments.count };
	return err;
}

void script_add_argument(struct buffer *out, const char *word)
{
	bool is_text = text_is_printable(word);

	if (*word && is_text && !strpbrk(word, " \"'\\#") && !strstr(word, NO_BREAK_SPACE)) {
		buffer_add_string(out, word);
		return;
	}
	buffer_add_char(out, '"');
	for (const unsigned char *c = (const unsigned char *)word; *c; c++) {
		if (*c == '"' || *c == '\\')
			buffer_printf(out, "\\%c", *c);
		else if (!is_text && (*c < ' ' || *c > '~'))
			buffer_printf(out, "\\%03o", *c);
		else
			buffer_add_char(out, (char)*c);
	}
	buffer_add_char(out, '"');
}
