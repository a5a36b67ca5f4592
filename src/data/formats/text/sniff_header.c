/* A header shows itself as text above numbers. Where the first row is unlike both a header and the
 * other rows, the file is refused: a wrong guess would lose a row or invent one. */
#include "data/formats/text/sniff.h"

#include "core/memory.h"
#include "core/parse/number.h"

#include <string.h>

enum { ROWS_FOR_EVIDENCE = 5, COLUMNS_FOR_EVIDENCE = 4, COUNT_FOR_EVIDENCE = 3 };

/* Counts of columns, by how their first cell compares with those below it. */
typedef struct {
    size_t text_over_numbers, number_over_numbers;
    size_t lone_words, recurring_words; /* among the columns of words */
    size_t counting;                    /* the leading cells that read 0, 1, 2, ... */
    size_t model_names, model_numbers;  /* the model's names, which may be numbers */
    bool names_label, fractions_below;
} evidence;

static bool to_number(fb_span text, float *value)
{
    return fb_cell_to_float(text, '.', value) || fb_cell_to_float(text, ',', value);
}

static bool is_label_name(const fb_raw_table *raw, fb_span text)
{
    float number;
    if (fb_is_usual_label_name(text))
        return true;
    return *raw->options->label && fb_span_is(text, raw->options->label) &&
           !to_number(text, &number) && !fb_span_is(text, "none");
}

static bool is_model_name(const fb_raw_table *raw, fb_span text)
{
    enum { NAMES_TO_TRY = 64 };
    for (size_t k = 0; raw->model && k < fb_min_size(raw->model->column_count, NAMES_TO_TRY); k++) {
        const fb_encoded_column *column = &raw->model->columns[k];
        if (column->name && fb_span_is(text, column->name) &&
            fb_dictionary_find(&column->categories, text.begin, fb_span_length(text)) < 0)
            return true;
    }
    return false;
}

static void examine_column(const fb_raw_table *raw, fb_cell_grid grid, size_t j, evidence *seen)
{
    const fb_span top = grid.cells[j].text;
    size_t numbers = 0, words = 0;
    bool recurs = false;
    float value;
    for (size_t i = 1; i < grid.rows; i++) {
        const fb_span text = grid.cells[i * grid.width + j].text;
        const bool number = to_number(text, &value);
        numbers += number;
        words += !number && !fb_cell_is_missing_number(text);
        seen->fractions_below |= number && !fb_is_whole(value);
        recurs |= fb_span_length(text) == fb_span_length(top) &&
                  memcmp(text.begin, top.begin, fb_span_length(top)) == 0;
    }
    if (to_number(top, &value)) {
        seen->number_over_numbers += numbers >= words;
        seen->model_numbers += raw->model && j < raw->model->column_count &&
                               raw->model->columns[j].name &&
                               fb_span_is(top, raw->model->columns[j].name);
        seen->counting += seen->counting == j && value == (float)j && fb_span_length(top) < 8 &&
                          !memchr(top.begin, '.', fb_span_length(top));
    } else if (!fb_cell_is_missing_number(top)) {
        seen->text_over_numbers += numbers > words;
        seen->lone_words += numbers <= words && !recurs;
        seen->recurring_words += numbers <= words && recurs;
        seen->names_label |= !recurs && is_label_name(raw, top);
        seen->model_names += is_model_name(raw, top);
    }
}

/* pandas names unnamed columns 0, 1, 2, ... */
static fb_header judge_numbers(const evidence *seen, size_t width)
{
    if (width < COLUMNS_FOR_EVIDENCE || seen->counting + seen->lone_words < width)
        return FB_HEADER_NO;
    if (seen->fractions_below)
        return FB_HEADER_YES;
    return width > COLUMNS_FOR_EVIDENCE ? FB_HEADER_AUTO : FB_HEADER_NO;
}

static fb_header judge_words(const fb_raw_table *raw, const evidence *seen, size_t rows)
{
    if (raw->model || seen->recurring_words >= seen->lone_words)
        return FB_HEADER_NO;
    return seen->recurring_words == 0 && rows >= ROWS_FOR_EVIDENCE ? FB_HEADER_YES : FB_HEADER_AUTO;
}

/* FB_HEADER_AUTO if it cannot be told. */
static fb_header judge(const fb_raw_table *raw, const evidence *seen, fb_cell_grid grid)
{
    if (seen->names_label || (seen->model_names > 0 && seen->number_over_numbers == 0))
        return FB_HEADER_YES;
    if (seen->model_numbers > 1 && seen->model_numbers + 1 >= grid.width)
        return FB_HEADER_YES;
    if (seen->text_over_numbers > 0 && seen->counting >= COUNT_FOR_EVIDENCE &&
        seen->counting == seen->number_over_numbers)
        return FB_HEADER_YES; /* as pandas writes an array to which a named column was added */
    if (seen->text_over_numbers > 0)
        return seen->text_over_numbers > seen->number_over_numbers ? FB_HEADER_YES : FB_HEADER_AUTO;
    if (seen->number_over_numbers > 0)
        return grid.rows > 1 ? judge_numbers(seen, grid.width) : FB_HEADER_NO;
    return grid.rows > 1 || raw->model ? judge_words(raw, seen, grid.rows) : FB_HEADER_YES;
}

/* As pandas writes its index: no name, and then 0, 1, 2, ... */
static bool has_unnamed_index(fb_cell_grid grid)
{
    if (grid.rows < 4 || grid.width < 3 || grid.cells[0].text.begin < grid.cells[0].text.end)
        return false;
    for (size_t i = 1; i < 4; i++) {
        float value;
        if (!to_number(grid.cells[i * grid.width].text, &value) || value != (float)(i - 1))
            return false;
    }
    return true;
}

fb_status fb_sniff_header(fb_raw_table *raw, fb_cell_grid grid, bool *header, fb_error *error)
{
    evidence seen = {0};
    for (size_t j = 0; j < grid.width; j++)
        examine_column(raw, grid, j, &seen);
    const fb_header verdict = has_unnamed_index(grid) ? FB_HEADER_YES : judge(raw, &seen, grid);
    *header = verdict == FB_HEADER_YES;
    if (verdict == FB_HEADER_NO && grid.rows > 1 && seen.counting >= COUNT_FOR_EVIDENCE &&
        seen.counting + 1 >= grid.width)
        fb_raw_table_warn(
            raw,
            "line %zu reads 0, 1, 2, ... and is taken for a row; set header = yes if it "
            "names the columns, or header = no",
            raw->line);
    if (verdict != FB_HEADER_AUTO)
        return FB_OK;
    return FB_FAIL(error, FB_INVALID,
                   "it is ambiguous whether this line is a header or a row%s; set header = yes or "
                   "header = no (--header yes|no)",
                   seen.text_over_numbers ? " with a value that is not a finite number" : "");
}
