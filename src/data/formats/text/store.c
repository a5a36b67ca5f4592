/* A column that no setting or declaration describes holds numbers if any cell is a number, and
 * categories otherwise. The outcome does not depend on the order of the rows. */
#include "data/formats/text/store.h"

#include "core/parse/number.h"

#include <math.h>
#include <stdio.h>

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
                                  size_t row, size_t j, fb_error *error)
{
    const fb_column_title title = fb_raw_table_title(raw, j), handle = fb_raw_table_handle(raw, j);
    float number;
    if (raw->columns[j].date)
        return FB_FAIL(
            error, FB_INVALID,
            "%s is a date attribute, which is no feature; set drop = %s to leave it out, "
            "or turn the dates into numbers",
            title.text, handle.text);
    if (is_infinity(text))
        return FB_FAIL(error, FB_INVALID, "row %zu, %s: the value is infinite", row, title.text);
    if (!dialect->syntax.arff && fb_cell_to_float(text, dialect->mark == '.' ? ',' : '.', &number))
        return FB_FAIL(error, FB_INVALID,
                       "row %zu, %s: '%.*s' is not a number with a decimal %s; remove thousands "
                       "separators, or set decimal = %s",
                       row, title.text, FB_SPAN_SHOWN(text),
                       dialect->mark == '.' ? "point" : "comma",
                       dialect->mark == '.' ? "comma" : "point");
    fb_text advice = {0};
    if (!raw->model)
        fb_text_printf(&advice, ", or set drop = %s or categorical = %s", handle.text, handle.text);
    if (!raw->model && !dialect->syntax.arff && row <= 2)
        fb_text_add(&advice, ", or set header or skip_lines if this line is no row");
    fb_error_set(error, FB_INVALID, "row %zu, %s: '%.*s' is not a plain number; correct it%s", row,
                 title.text, FB_SPAN_SHOWN(text), fb_text_string(&advice));
    fb_text_free(&advice);
    return FB_INVALID;
}

/* For the word that made the column a category. */
static fb_status refuse_first_word(fb_raw_table *raw, const fb_dialect *dialect, size_t j,
                                   fb_error *error)
{
    const fb_raw_table_column *column = &raw->columns[j];
    raw->line = column->deciding.line;
    return refuse_as_number(raw, dialect, fb_span_of(column->words.words[0]), column->deciding.row,
                            j, error);
}

static bool is_spoilt_number(const char *word)
{
    return is_infinity(fb_span_of(word)) || resembles_number(fb_span_of(word));
}

static size_t count_spoilt_numbers(const fb_dictionary *words)
{
    size_t count = 0;
    for (size_t w = 0; w < words->count; w++)
        count += is_spoilt_number(words->words[w]);
    return count;
}

static fb_status store_missing(fb_raw_table *raw, size_t j, float *value)
{
    *value = NAN;
    if (!raw->columns[j].first_missing.row)
        raw->columns[j].first_missing = (fb_place){raw->line, raw->rows};
    return FB_OK;
}

/* A number has come after words, which must then have stood for missing values, as None does. */
static fb_status turn_into_numbers(fb_raw_table *raw, const fb_dialect *dialect, fb_span number,
                                   size_t j, fb_error *error)
{
    fb_raw_table_column *column = &raw->columns[j];
    if (column->date || is_spoilt_number(column->words.words[0]))
        return refuse_first_word(raw, dialect, j, error);
    for (size_t w = 0; w < column->words.count; w++) {
        if (!fb_cell_is_missing_number(fb_span_of(column->words.words[w])))
            return FB_FAIL(
                error, FB_INVALID,
                "%s mixes the number '%.*s' with the text '%.60s' %s line %zu; correct "
                "that, set categorical = %zu, or set header or skip_lines if that line is "
                "no row",
                fb_raw_table_title(raw, j).text, FB_SPAN_SHOWN(number), column->words.words[w],
                w ? "after" : "of", column->deciding.line, j + 1);
    }
    for (size_t i = 0; i + 1 < raw->rows; i++)
        raw->values[i * raw->width + j] = NAN;
    fb_dictionary_free(&column->words);
    *column = (fb_raw_table_column){
        .name = column->name,
        .role = FB_COLUMN_NUMBER,
        .settled = true,
        .first_missing = column->deciding.row == 1 ? column->deciding : column->first_missing};
    return FB_OK;
}

static fb_status store_word(fb_raw_table *raw, const fb_dialect *dialect, const fb_csv_cell *cell,
                            size_t j, int32_t *number, fb_error *error)
{
    fb_raw_table_column *column = &raw->columns[j];
    const size_t known = column->words.count;
    FB_TRY(fb_add_word_cell(&column->words, dialect, cell, number, error));
    if (column->words.count == known)
        return FB_OK;
    if (column->declared)
        return FB_FAIL(error, FB_INVALID, "%s: '%.*s' is not among the values that it declares",
                       fb_raw_table_title(raw, j).text, FB_SPAN_SHOWN(cell->text));
    if (column->words.count <= FB_MOST_CATEGORIES)
        return FB_OK;
    if (column->deciding.row && count_spoilt_numbers(&column->words) == column->words.count)
        return refuse_first_word(raw, dialect, j, error);
    return FB_FAIL(error, FB_INVALID,
                   "%s passes the limit of %d categories; set drop = %zu to leave it out",
                   fb_raw_table_title(raw, j).text, FB_MOST_CATEGORIES, j + 1);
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
    if (raw->columns[j].deciding.row && fb_cell_to_float(cell->text, dialect->mark, value))
        return turn_into_numbers(raw, dialect, cell->text, j, error);
    raw->columns[j].spelled = true;
    if (fb_cell_is_missing_word(raw, dialect, cell))
        return store_missing(raw, j, value);
    int32_t number;
    FB_TRY(store_word(raw, dialect, cell, j, &number, error));
    count_plain_words(&raw->columns[j]);
    *value = (float)number;
    return FB_OK;
}

static void keep_exact(fb_raw_table *raw, fb_span text, char mark, size_t j)
{
    enum { DIGITS_OF_FLOAT32 = 6 };
    char digits[64];
    double value;
    if (fb_span_length(text) <= DIGITS_OF_FLOAT32 || !fb_raw_table_wants_exact(raw, raw->rows - 1))
        return;
    snprintf(digits, sizeof digits, "%.*s", FB_SPAN_SHOWN(text));
    char *point = strchr(digits, mark);
    if (point)
        *point = '.';
    if (fb_parse_double(digits, &value))
        fb_raw_table_keep_exact(raw, raw->rows - 1, j, value);
}

static fb_status store_number(fb_raw_table *raw, const fb_dialect *dialect, const fb_csv_cell *cell,
                              size_t j, float *value, fb_error *error)
{
    fb_raw_table_column *column = &raw->columns[j];
    if (fb_cell_to_float(cell->text, dialect->mark, value)) {
        column->settled = true;
        keep_exact(raw, cell->text, dialect->mark, j);
        return FB_OK;
    }
    if (column->settled ? fb_cell_is_missing_number(cell->text)
                        : fb_cell_is_missing_word(raw, dialect, cell))
        return store_missing(raw, j, value);
    if (column->settled)
        return refuse_as_number(raw, dialect, cell->text, raw->rows, j, error);
    fb_settle_column(column, FB_COLUMN_CATEGORY);
    column->free_text = true;
    column->deciding = (fb_place){raw->line, raw->rows};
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
        if (raw->columns[column].declared && !fb_cell_is_missing_word(raw, dialect, cell))
            FB_TRY(store_word(raw, dialect, cell, column, &number, error));
        return fb_add_label_cell(raw, dialect, cell, error);
    default:
        return FB_OK;
    }
}

fb_status fb_check_stored_words(fb_raw_table *raw, const fb_dialect *dialect, fb_error *error)
{
    enum { WORDS_FOR_DOUBT = 10 };
    for (size_t j = 0; j < raw->width; j++) {
        const fb_dictionary *words = &raw->columns[j].words;
        const size_t spoilt = raw->columns[j].deciding.row ? count_spoilt_numbers(words) : 0;
        if (spoilt > 0 && spoilt == words->count)
            return refuse_first_word(raw, dialect, j, error);
        if (spoilt >= WORDS_FOR_DOUBT && 4 * spoilt >= 3 * words->count)
            fb_raw_table_warn(
                raw,
                "%s is read as %zu categories, though most look like amounts or "
                "dates; write plain numbers, or set categorical = %zu if that is meant",
                fb_raw_table_title(raw, j).text, words->count, j + 1);
    }
    return FB_OK;
}
