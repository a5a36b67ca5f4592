#include "data/formats/text/rows.h"

#include "core/parse/number.h"

static fb_status refuse_width(const fb_raw_table *raw, const fb_dialect *dialect, fb_span line,
                              fb_error *error)
{
    size_t count = 0;
    for (fb_csv_cell cell; fb_cell_next(&line, dialect, &cell);)
        count++;
    const size_t wanted = raw->width + dialect->margin;
    if (count == wanted)
        return FB_FAIL(error, FB_INVALID,
                       "the row has a value in a column that is empty at the top of the file; give "
                       "every column a name in a header");
    return FB_FAIL(error, FB_INVALID, "the row has %zu cell%s, but the table has %zu columns; %s",
                   count, count == 1 ? "" : "s", wanted,
                   count < wanted ? "complete or remove the line (is the file truncated?)"
                                  : "put a cell that holds the delimiter in quotes");
}

/* Returns the end of a cell that holds one of the column's plain words, or else NULL. */
static const char *scan_known_word(const fb_raw_table_column *column, const fb_dialect *dialect,
                                   fb_span rest, float *value)
{
    const bool quoted =
        rest.begin < rest.end &&
        (*rest.begin == '"' || (*rest.begin == '\'' && dialect->syntax.single_quotes));
    const char *begin = rest.begin + quoted, *end = begin;
    const char *stop = quoted ? rest.begin : &dialect->syntax.delimiter;
    while (end < rest.end && *end != *stop && *end != '\t')
        end++;
    const int32_t number = fb_dictionary_find(&column->words, begin, (size_t)(end - begin));
    if (number < 0 || (size_t)number >= column->plain_words ||
        (quoted && (end == rest.end || *end != *stop)))
        return NULL;
    *value = (float)number;
    return end + quoted;
}

/* A cell of one digit is so short that a full scan of it would set the speed of the file. */
static inline const char *scan_number(const char *text, char delimiter, char mark, float *value)
{
    if (!fb_is_digit(text[0]) || text[1] != delimiter || delimiter == mark)
        return fb_scan_float(text, mark, value);
    *value = (float)(text[0] - '0');
    return text + 1;
}

/* Nearly all the time goes here: plain numbers and known words. Returns the first column that needs
 * more care. */
static size_t scan_plain_cells(const fb_raw_table *raw, const fb_dialect *dialect, size_t j,
                               fb_span *rest, float *row)
{
    const char delimiter = dialect->syntax.delimiter, mark = dialect->mark;
    const fb_raw_table_column *column = raw->columns + j;
    const char *at = rest->begin;
    for (; at && j < raw->width && column->settled; j++, column++) {
        const char *begin = at + (*at == ' '), *end = NULL;
        if (column->role == FB_COLUMN_NUMBER)
            end = scan_number(begin, delimiter, mark, &row[j]);
        else if (column->role == FB_COLUMN_CATEGORY)
            end = scan_known_word(column, dialect, (fb_span){begin, rest->end}, &row[j]);
        if (!end || (*end != delimiter && end != rest->end))
            break;
        at = end < rest->end ? end + 1 : NULL;
    }
    rest->begin = at;
    return j;
}

fb_status fb_add_delimited_row(fb_raw_table *raw, const fb_dialect *dialect, fb_span line,
                               fb_error *error)
{
    fb_span rest = line;
    fb_csv_cell cell;
    float *row;
    FB_TRY(fb_raw_table_add_row(raw, &row, error));
    for (size_t j = 0; j < dialect->margin; j++) {
        if (!fb_cell_next(&rest, dialect, &cell) || cell.text.begin < cell.text.end)
            return refuse_width(raw, dialect, line, error);
    }
    const bool slowly = fb_raw_table_wants_exact(raw, raw->rows - 1);
    for (size_t j = 0; j < raw->width; j++) {
        if (!slowly && (j = scan_plain_cells(raw, dialect, j, &rest, row)) == raw->width)
            break;
        if (!fb_cell_next(&rest, dialect, &cell) || (!rest.begin && j + 1 < raw->width))
            return refuse_width(raw, dialect, line, error);
        FB_TRY(fb_store_cell(raw, dialect, &cell, j, &row[j], error));
    }
    while (fb_cell_next(&rest, dialect, &cell)) {
        if (cell.text.begin < cell.text.end)
            return refuse_width(raw, dialect, line, error);
    }
    return FB_OK;
}
