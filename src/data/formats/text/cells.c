#include "data/formats/text/cells.h"

#include "core/memory.h"
#include "core/parse/number.h"

#include <string.h>

static bool may_start_missing(char c)
{
    return c == '?' || c == 'N' || c == 'n' || c == '-' || c == '#' || c == '<';
}

bool fb_cell_is_missing(fb_span text)
{
    static const char *const words[] = {"",     "?",    "NA",   "N/A",    "NaN",
                                        "-NaN", "#N/A", "null", "<null>", "<NA>"};
    if (text.begin < text.end && !may_start_missing(*text.begin))
        return false;
    for (size_t i = 0; i < FB_COUNT(words); i++) {
        if (fb_span_is(text, words[i]))
            return true;
    }
    return false;
}

bool fb_cell_is_missing_word(const fb_raw_table *raw, const fb_dialect *dialect,
                             const fb_csv_cell *cell)
{
    const fb_span text = cell->text;
    if (text.begin == text.end)
        return true;
    const bool missing = dialect->syntax.arff
                             ? !cell->quote && (fb_span_is(text, "?") || fb_span_is(text, "<null>"))
                             : fb_span_is(text, "?") || (!cell->quote && fb_cell_is_missing(text));
    return missing && !fb_raw_table_keeps_word(raw, text);
}

bool fb_cell_is_missing_number(fb_span text)
{
    return fb_cell_is_missing(text) || fb_span_is(text, "None");
}

bool fb_cell_to_float(fb_span text, char mark, float *value)
{
    static const char minus[] = "−"; /* U+2212, as typeset tables have it */
    const bool negated = fb_span_starts_with(text, minus) && fb_is_digit(text.begin[strlen(minus)]);
    if (negated)
        text.begin += strlen(minus);
    if (text.begin == text.end || fb_scan_float(text.begin, mark, value) != text.end)
        return false;
    if (negated)
        *value = -*value;
    return true;
}

char *fb_cell_to_name(const fb_dialect *dialect, const fb_csv_cell *cell)
{
    fb_text scratch = {0}, name = {0};
    const fb_span text = fb_csv_unescape(&dialect->syntax, cell, &scratch);
    if (text.begin < text.end)
        fb_text_append(&name, text.begin, fb_span_length(text));
    for (size_t i = 0; i < name.length; i++) {
        if ((unsigned char)name.data[i] < ' ')
            name.data[i] = ' ';
    }
    fb_text_free(&scratch);
    return name.data;
}

fb_status fb_add_word_cell(fb_dictionary *words, const fb_dialect *dialect, const fb_csv_cell *cell,
                           int32_t *number, fb_error *error)
{
    fb_text scratch = {0};
    const fb_span word = fb_csv_unescape(&dialect->syntax, cell, &scratch);
    const fb_status status = scratch.failed ? FB_OUT_OF_MEMORY(error)
                                            : fb_raw_table_add_word(words, word, number, error);
    fb_text_free(&scratch);
    return status;
}

fb_status fb_add_label_cell(fb_raw_table *raw, const fb_dialect *dialect, const fb_csv_cell *cell,
                            fb_error *error)
{
    if (fb_cell_is_missing_word(raw, dialect, cell))
        return fb_raw_table_add_missing_label(raw, cell->text, error);
    fb_text scratch = {0};
    const fb_span word = fb_csv_unescape(&dialect->syntax, cell, &scratch);
    const fb_status status =
        scratch.failed ? FB_OUT_OF_MEMORY(error) : fb_raw_table_add_label(raw, word, error);
    fb_text_free(&scratch);
    return status;
}
