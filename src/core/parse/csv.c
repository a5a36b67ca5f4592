#include "core/parse/csv.h"

#include "core/parse/number.h"

static bool is_delimiter(char c, const fb_csv_syntax *syntax)
{
    return c == syntax->delimiter || (c == '\t' && syntax->delimiter == ' ');
}

static bool is_quote(char c, const fb_csv_syntax *syntax)
{
    return c == '"' || (c == '\'' && syntax->single_quotes);
}

/* Passes the blanks that are not themselves a delimiter between cells. */
static const char *skip_padding(const char *at, const char *end, const fb_csv_syntax *syntax)
{
    while (!syntax->verbatim && at < end &&
           (*at == ' ' || (*at == '\t' && syntax->delimiter != '\t')))
        at++;
    return at;
}

/* `at` is inside quotes, and not their last character. */
static bool is_escape(const char *at, char quote, const fb_csv_syntax *syntax)
{
    if (*at == '\\')
        return syntax->arff || quote == '\'';
    return !syntax->arff && *at == quote && at[1] == quote;
}

static const char *find_closing_quote(const char *at, const char *end, const fb_csv_syntax *syntax)
{
    const char quote = *at++;
    for (; at < end; at++) {
        if (at + 1 < end && is_escape(at, quote, syntax))
            at++;
        else if (*at == quote)
            return at;
    }
    return NULL;
}

/* Returns the end of the cell if the whole of it is in quotes, and otherwise NULL. */
static const char *cut_quoted(const char *at, const char *end, const fb_csv_syntax *syntax,
                              fb_csv_cell *cell)
{
    if (at == end || !is_quote(*at, syntax))
        return NULL;
    const char *closing = find_closing_quote(at, end, syntax);
    if (!closing)
        return NULL;
    const char *after =
        syntax->delimiter == ' ' ? closing + 1 : skip_padding(closing + 1, end, syntax);
    if (after < end && !is_delimiter(*after, syntax))
        return NULL;
    *cell = (fb_csv_cell){{at + 1, closing}, *at};
    return after;
}

bool fb_csv_next(fb_span *rest, const fb_csv_syntax *syntax, fb_csv_cell *cell)
{
    if (!rest->begin)
        return false;
    const char *begin = skip_padding(rest->begin, rest->end, syntax);
    if (begin == rest->end && syntax->delimiter == ' ')
        return false;
    const char *end = cut_quoted(begin, rest->end, syntax, cell);
    if (!end) {
        for (end = begin; end < rest->end && !is_delimiter(*end, syntax);)
            end++;
        *cell = (fb_csv_cell){{begin, end}, 0};
    }
    if (!syntax->verbatim)
        cell->text = fb_span_trim(cell->text);
    rest->begin = end < rest->end ? end + 1 : NULL;
    return true;
}

static bool starts_formula(char c)
{
    return c == '=' || c == '+' || c == '-' || c == '@';
}

/* A formula, or one behind apostrophes, so that the guard can always be taken off again. */
static bool needs_guard(const char *text)
{
    double number;
    text += strspn(text, "' ");
    return starts_formula(*text) && !fb_parse_double(text, &number);
}

fb_span fb_csv_unescape(const fb_csv_syntax *syntax, const fb_csv_cell *cell, fb_text *scratch)
{
    const fb_span text = cell->text;
    const bool apostrophe = !syntax->arff && fb_span_starts_with(text, "'");
    const bool escaped = cell->quote && (memchr(text.begin, cell->quote, fb_span_length(text)) ||
                                         memchr(text.begin, '\\', fb_span_length(text)));
    if (!apostrophe && !escaped)
        return text;
    fb_text_clear(scratch);
    for (const char *at = text.begin; at < text.end; at++) {
        at += cell->quote && at + 1 < text.end && is_escape(at, cell->quote, syntax);
        fb_text_append(scratch, at, 1);
    }
    const char *plain = fb_text_string(scratch);
    /* People put the apostrophe before signed numbers too. */
    const bool guarded = apostrophe && *plain &&
                         (needs_guard(plain) || (!syntax->verbatim && starts_formula(plain[1])));
    return (fb_span){plain + guarded, plain + scratch->length};
}

static void add_escaped(fb_text *line, const char *text)
{
    if (needs_guard(text))
        fb_text_add(line, "'");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        fb_text_append(line, text, (size_t)(quote - text));
        fb_text_add(line, "\"\"");
    }
    fb_text_add(line, text);
}

void fb_csv_quoted_field(fb_text *line, const char *text)
{
    fb_text_add(line, "\"");
    add_escaped(line, text);
    fb_text_add(line, "\"");
}

void fb_csv_field(fb_text *line, const char *text)
{
    if (strpbrk(text, ",;\"\t\r\n"))
        fb_csv_quoted_field(line, text);
    else
        add_escaped(line, text);
}
