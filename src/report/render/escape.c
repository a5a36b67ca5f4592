#include "report/render/escape.h"

#include <string.h>
#include <utf8proc.h>

/* A table of these ends with {0}. The first that fits is taken. */
typedef struct {
    const char *from, *to;
} replacement;

/* The bytes of the printable character that starts `text`, or 0 if there is none. */
static size_t printable_length(const char *text)
{
    int32_t code;
    const utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)text, -1, &code);
    const bool forbidden_in_xml = code == 0xfffe || code == 0xffff;
    return length > 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC && !forbidden_in_xml
               ? (size_t)length
               : 0;
}

static void escape(fb_text *out, const char *text, const replacement *table)
{
    while (*text) {
        const replacement *found = table;
        while (found->from && strncmp(text, found->from, strlen(found->from)) != 0)
            found++;
        const size_t length = found->from ? strlen(found->from) : printable_length(text);
        if (found->from)
            fb_text_add(out, found->to);
        else if (length)
            fb_text_append(out, text, length);
        else
            fb_text_add(out, (unsigned char)*text < 0x80 ? " " : "?");
        text += length ? length : 1;
    }
}

void fb_escape_terminal(fb_text *out, const char *text)
{
    static const replacement none[] = {{0}};
    escape(out, text, none);
}

void fb_escape_html(fb_text *out, const char *text)
{
    static const replacement table[] = {{"&", "&amp;"},   {"<", "&lt;"},  {">", "&gt;"},
                                        {"\"", "&quot;"}, {"'", "&#39;"}, {0}};
    escape(out, text, table);
}

void fb_escape_markdown(fb_text *out, const char *text)
{
    static const replacement table[] = {{"&", "&amp;"},  {"<", "&lt;"},
                                        {">", "&gt;"},   {"\\", "\\\\"},
                                        {"`", "\\`"},    {"*", "\\*"},
                                        {"_", "\\_"},    {"[", "\\["},
                                        {"]", "\\]"},    {"|", "\\|"},
                                        {"#", "\\#"},    {"$", "&#36;"},
                                        {"~", "&#126;"}, {0}};
    escape(out, text, table);
}

void fb_escape_latex(fb_text *out, const char *text)
{
    /* The braces round [ and * keep them from being read as part of the \\ before them. */
    static const replacement table[] = {{"\\", "\\textbackslash{}"},
                                        {"{", "\\{"},
                                        {"}", "\\}"},
                                        {"$", "\\$"},
                                        {"&", "\\&"},
                                        {"#", "\\#"},
                                        {"%", "\\%"},
                                        {"_", "\\_"},
                                        {"^", "\\textasciicircum{}"},
                                        {"~", "\\textasciitilde{}"},
                                        {"<", "\\textless{}"},
                                        {">", "\\textgreater{}"},
                                        {"|", "\\textbar{}"},
                                        {"`", "\\textasciigrave{}"},
                                        {"'", "\\textquotesingle{}"},
                                        {"\"", "\\texttt{\\char34}"},
                                        {"--", "-{}-{}"},
                                        {"[", "{[}"},
                                        {"]", "{]}"},
                                        {"*", "{*}"},
                                        {"±", "$\\pm$"},
                                        {"×", "$\\times$"},
                                        {"–", "--"},
                                        {"†", "$\\dagger$"},
                                        {"‡", "$\\ddagger$"},
                                        {"š", "\\v{s}"},
                                        {0}};
    escape(out, text, table);
}

void fb_escape_gnuplot(fb_text *out, const char *text)
{
    /* Single quotes run nothing. But gnuplot's macro expansion, which comes first, loses track of
     * them after a backslash, so that and the quote itself are spliced in by their codes. Its SVG
     * terminal passes "&#x" on as markup, which a word joiner prevents. */
    static const replacement table[] = {
        {"'", "'.\"\\047\".'"}, {"\\", "'.\"\\134\".'"}, {"&#x", "&\u2060#x"}, {0}};
    fb_text_add(out, "'");
    escape(out, text, table);
    fb_text_add(out, "'");
}
