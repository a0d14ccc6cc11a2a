// SPDX-License-Identifier: GPL-2.0-only
#include "cli/script.h"

#include "base/error.h"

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
	vec_free(&script->words);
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

/* Comments go first: in iproute2's files a # starts one even between quotes. */
static int read_command(struct script *script)
{
	struct buffer *line = &script->line;

	line->length = 0;
	for (;;) {
		size_t start = line->length;
		int err = read_line(script);

		if (err)
			return err;
		line->length = strchrnul(buffer_string(line) + start, '#') - line->data;
		while (line->length > start && strchr(BLANKS, line->data[line->length - 1]))
			line->length--;
		if (line->length == start || line->data[line->length - 1] != '\\')
			return 0;
		if (script->ended)
			return fail("The last line ends in \\, but no line follows; remove it.");
		line->length--;
	}
}

static int split(struct script *script, char *text)
{
	while (*(text += strspn(text, BLANKS))) {
		char *end;

		if (*text == '"' || *text == '\'') {
			end = strchr(text + 1, *text);
			if (!end)
				return fail("Unterminated quoted string: add the closing %c.",
					    *text);
			text++;
		} else {
			end = text + strcspn(text, BLANKS);
			if (memmem(text, end - text, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
				return fail("The line has a no-break space; type a plain one.");
		}
		vec_push(&script->words, text);
		text = end + (*end != '\0');
		*end = '\0';
	}
	return 0;
}

int script_next(struct script *script, struct words *words)
{
	int err = read_command(script);
	char *text = buffer_string(&script->line);

	/* Not only on line 1, since files get joined with cat. */
	if (starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	script->words.count = 0;
	err = err ?: split(script, text);
	*words = (struct words){ script->words.items, script->words.count };
	return err;
}
