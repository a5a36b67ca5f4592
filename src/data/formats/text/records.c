#include "data/formats/text/records.h"

typedef struct {
    bool inside; /* at the end of the line */
    bool broken; /* some quote is in the middle of a cell */
} quoting;

static bool may_part_cells(char c)
{
    return c == ',' || c == ';' || c == '|' || c == '\t' || c == ' ';
}

/* A quote opens a cell only at its start, so that 5" is text. */
static quoting follow_quotes(fb_span line, bool inside, bool backslashes)
{
    bool broken = false;
    for (const char *at = line.begin; (at = memchr(at, '"', (size_t)(line.end - at))); at++) {
        if (!inside) {
            inside = at == line.begin || may_part_cells(at[-1]);
            broken |= !inside;
        } else if (backslashes && at > line.begin && at[-1] == '\\') {
            continue;
        } else if (at[1] == '"') {
            at++;
        } else {
            inside = false;
            broken |= at + 1 < line.end && !may_part_cells(at[1]);
        }
    }
    return (quoting){inside, broken};
}

/* R's write.table escapes a quote with a backslash, but "C:\dir\" is a whole cell. So backslashes
 * count only where the line makes no sense without them. */
static bool uses_backslashes(fb_span line, bool inside)
{
    if (!memmem(line.begin, fb_span_length(line), "\\\"", 2))
        return false;
    const quoting plain = follow_quotes(line, inside, false);
    const quoting escaped = follow_quotes(line, inside, true);
    return !escaped.broken && (plain.broken || (plain.inside && !escaped.inside));
}

/* Returns whether the line ends inside quotes. */
static bool append_line(fb_text *joined, fb_span line, bool inside)
{
    const bool backslashes = uses_backslashes(line, inside);
    const size_t start = joined->length;
    fb_text_append(joined, line.begin, fb_span_length(line));
    for (size_t i = start; backslashes && i + 1 < joined->length; i++) {
        if (joined->data[i] == '\\' && joined->data[i + 1] == '"')
            joined->data[i] = '"';
    }
    return follow_quotes(line, inside, backslashes).inside;
}

fb_status fb_start_record(fb_raw_table *raw, fb_span *line, fb_error *error)
{
    raw->line = 0;
    FB_TRY(fb_input_line(&raw->input, line, error));
    raw->line = line->begin ? raw->input.line : 0;
    return FB_OK;
}

fb_status fb_complete_record(fb_raw_table *raw, fb_span *record, fb_text *joined, fb_error *error)
{
    const quoting plain = follow_quotes(*record, false, false);
    if (!plain.inside && !plain.broken)
        return FB_OK;
    fb_text_clear(joined);
    for (bool inside = append_line(joined, *record, false); inside;) {
        fb_span line;
        FB_TRY(fb_input_line(&raw->input, &line, error));
        if (!line.begin || joined->length > FB_LONGEST_LINE)
            return FB_FAIL(error, FB_INVALID,
                           "a quote is opened and not closed; is the file truncated?");
        fb_text_add(joined, " ");
        inside = append_line(joined, line, true);
    }
    *record = (fb_span){joined->data, joined->data + joined->length};
    return joined->failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}
