#include "data/formats/text/cells.h"

#include "core/memory.h"
#include "core/number.h"

#include <math.h>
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

/* Among words, "NA" in quotes is a word. */
static bool is_missing_word(const fb_dialect *dialect, const fb_csv_cell *cell)
{
    if (cell->text.begin == cell->text.end)
        return true;
    if (dialect->syntax.arff)
        return !cell->quote && (fb_span_is(cell->text, "?") || fb_span_is(cell->text, "<null>"));
    return fb_span_is(cell->text, "?") || (!cell->quote && fb_cell_is_missing(cell->text));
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
    if (is_missing_word(dialect, cell))
        return fb_raw_table_add_label(raw, (fb_span){0}, error);
    fb_text scratch = {0};
    const fb_span word = fb_csv_unescape(&dialect->syntax, cell, &scratch);
    const fb_status status =
        scratch.failed ? FB_OUT_OF_MEMORY(error) : fb_raw_table_add_label(raw, word, error);
    fb_text_free(&scratch);
    return status;
}

static bool is_infinity(fb_span text)
{
    text.begin += text.begin < text.end && (*text.begin == '-' || *text.begin == '+');
    return fb_span_is(text, "inf") || fb_span_is(text, "infinity");
}

/* Amounts, dates and the like, such as 1,234.5 or 12% or $5 or 5 kg, which one-hot encoding would
 * turn into nonsense. A range such as 10-19 is a category. */
static bool resembles_number(fb_span text)
{
    size_t digits = 0, dashes = 0, others = 0;
    for (const char *c = text.begin; c < text.end; c++) {
        const bool dash = *c == '-' && c > text.begin && c + 1 < text.end;
        digits += fb_is_digit(*c);
        dashes += dash;
        others += !fb_is_digit(*c) && !dash && (unsigned char)*c < 0x80 &&
                  !strchr(".,' _%$/:()+-=\"eETZ", *c);
    }
    float number;
    const char *after = fb_scan_float(text.begin, '.', &number);
    const bool has_unit = after && after < text.end && (*after == ' ' || *after == ',');
    const bool starts_with_letter = strchr("eETZ", *text.begin) != NULL;
    return has_unit || fb_span_starts_with(text, "R$") ||
           (digits > 0 && others == 0 && dashes != 1 && !starts_with_letter &&
            (unsigned char)*text.begin < 0xe3);
}

static fb_status refuse_as_number(const fb_raw_table *raw, const fb_dialect *dialect, fb_span text,
                                  size_t j, fb_error *error)
{
    const fb_column_title title = fb_raw_table_title(raw, j);
    float number;
    if (is_infinity(text))
        return FB_FAIL(error, FB_INVALID, "row %zu, %s: the value is infinite", raw->rows,
                       title.text);
    if (fb_cell_to_float(text, dialect->mark == '.' ? ',' : '.', &number))
        return FB_FAIL(error, FB_INVALID,
                       "row %zu, %s: '%.*s' is not a number with a decimal %s; remove thousands "
                       "separators, or set decimal = %s",
                       raw->rows, title.text, FB_SPAN_SHOWN(text),
                       dialect->mark == '.' ? "point" : "comma",
                       dialect->mark == '.' ? "comma" : "point");
    return FB_FAIL(error, FB_INVALID, "row %zu, %s: '%.*s' is not a plain number; correct it%s",
                   raw->rows, title.text, FB_SPAN_SHOWN(text),
                   raw->model ? ""
                              : ", or list the column under drop or categorical, or set header or "
                                "skip_lines if this line is no row");
}

static fb_status store_missing(const fb_raw_table *raw, size_t j, float *value, fb_error *error)
{
    *value = NAN;
    const bool may_be_dropped = *raw->options->drop_classes;
    return fb_raw_table_missing_rule(raw) == FB_MISSING_REFUSE && !may_be_dropped
               ? fb_raw_table_refuse_missing(raw, raw->rows - 1, j, error)
               : FB_OK;
}

static fb_status store_word(fb_raw_table *raw, const fb_dialect *dialect, const fb_csv_cell *cell,
                            size_t j, int32_t *number, fb_error *error)
{
    fb_raw_table_column *column = &raw->columns[j];
    const size_t known = column->words.count;
    FB_TRY(fb_add_word_cell(&column->words, dialect, cell, number, error));
    if (column->words.count == known)
        return FB_OK;
    float ignored;
    if (column->declared)
        return FB_FAIL(error, FB_INVALID, "%s: '%.*s' is not among the values that it declares",
                       fb_raw_table_title(raw, j).text, FB_SPAN_SHOWN(cell->text));
    if (column->deciding_line && fb_cell_to_float(cell->text, dialect->mark, &ignored))
        return FB_FAIL(
            error, FB_INVALID,
            "%s mixes the number '%.*s' with the text '%.60s' of line %zu; correct that, "
            "set categorical = %zu, or set header or skip_lines if that line is no row",
            fb_raw_table_title(raw, j).text, FB_SPAN_SHOWN(cell->text), column->words.words[0],
            column->deciding_line, j + 1);
    if (column->words.count > FB_MOST_CATEGORIES)
        return FB_FAIL(error, FB_INVALID,
                       "%s passes the limit of %d categories; set drop = %zu to leave it out",
                       fb_raw_table_title(raw, j).text, FB_MOST_CATEGORIES, j + 1);
    return FB_OK;
}

static void count_plain_words(fb_raw_table_column *column)
{
    for (; column->plain_words < column->words.count; column->plain_words++) {
        const char *word = column->words.words[column->plain_words];
        if (*word == '\'' || strpbrk(word, "\"\\") || fb_cell_is_missing(fb_span_of(word)))
            return;
    }
}

static fb_status store_category(fb_raw_table *raw, const fb_dialect *dialect,
                                const fb_csv_cell *cell, size_t j, float *value, fb_error *error)
{
    raw->columns[j].spelled = true;
    if (is_missing_word(dialect, cell))
        return store_missing(raw, j, value, error);
    int32_t number;
    FB_TRY(store_word(raw, dialect, cell, j, &number, error));
    count_plain_words(&raw->columns[j]);
    *value = (float)number;
    return FB_OK;
}

static fb_status store_number(fb_raw_table *raw, const fb_dialect *dialect, const fb_csv_cell *cell,
                              size_t j, float *value, fb_error *error)
{
    fb_raw_table_column *column = &raw->columns[j];
    if (fb_cell_to_float(cell->text, dialect->mark, value)) {
        column->settled = true;
        return FB_OK;
    }
    if (fb_cell_is_missing(cell->text) || (column->settled && fb_span_is(cell->text, "None")))
        return store_missing(raw, j, value, error);
    if (column->settled || is_infinity(cell->text) || resembles_number(cell->text))
        return refuse_as_number(raw, dialect, cell->text, j, error);
    column->role = FB_COLUMN_CATEGORY;
    column->settled = true;
    column->deciding_line = raw->line;
    return store_category(raw, dialect, cell, j, value, error);
}

fb_status fb_store_cell(fb_raw_table *raw, const fb_dialect *dialect, const fb_csv_cell *cell,
                        size_t column, float *value, fb_error *error)
{
    int32_t number;
    *value = 0;
    switch (raw->columns[column].role) {
    case FB_COLUMN_NUMBER:
        return store_number(raw, dialect, cell, column, value, error);
    case FB_COLUMN_CATEGORY:
        return store_category(raw, dialect, cell, column, value, error);
    case FB_COLUMN_LABEL:
        raw->columns[column].spelled = true;
        if (raw->columns[column].declared && !is_missing_word(dialect, cell))
            FB_TRY(store_word(raw, dialect, cell, column, &number, error));
        return fb_add_label_cell(raw, dialect, cell, error);
    default:
        return FB_OK;
    }
}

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
    const bool quoted = rest.begin < rest.end &&
                        (*rest.begin == '"' || (*rest.begin == '\'' && dialect->syntax.arff));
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
    for (size_t j = 0; (j = scan_plain_cells(raw, dialect, j, &rest, row)) < raw->width; j++) {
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
