#include "data/encode/encode.h"

#include "core/memory.h"
#include "core/parse/number.h"
#include "data/encode/classes.h"
#include "data/encode/fit.h"
#include "data/encode/marks.h"
#include "data/encode/omit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A binary format's label or category column holds numbers, which become words here. */
static fb_status spell_column(fb_raw_table *raw, size_t j, fb_error *error)
{
    fb_raw_table_column *column = &raw->columns[j];
    for (size_t i = 0; i < raw->rows; i++) {
        float *cell = fb_raw_table_cell(raw, i, j);
        if (column->role == FB_COLUMN_LABEL) {
            FB_TRY(fb_raw_table_add_numeric_label(raw, *cell, error));
        } else if (!isnan(*cell)) {
            char word[FB_FLOAT_TEXT_SIZE];
            int32_t number;
            const fb_span span = {word, word + fb_format_float(*cell + 0.0f, word)};
            FB_TRY(fb_raw_table_add_word(&column->words, span, &number, error));
            *cell = (float)number;
        }
    }
    return FB_OK;
}

static fb_status spell_columns(fb_raw_table *raw, fb_error *error)
{
    for (size_t j = 0; j < raw->width; j++) {
        const fb_raw_table_column *column = &raw->columns[j];
        if (!column->spelled &&
            (column->role == FB_COLUMN_LABEL || column->role == FB_COLUMN_CATEGORY))
            FB_TRY(spell_column(raw, j, error));
    }
    return FB_OK;
}

/* Queries need no labels, so theirs are forgotten unless they are complete. */
static void forget_unwanted_labels(fb_raw_table *raw)
{
    size_t missing = 0;
    for (size_t i = 0; i < raw->label_count; i++)
        missing += raw->labels[i] < 0;
    const bool unwanted = strcasecmp(raw->options->label, "none") == 0 ||
                          raw->options->labels_ignored || (raw->model && missing == raw->rows);
    const bool incomplete =
        raw->model && missing > 0 && fb_raw_table_missing_rule(raw) != FB_MISSING_DROP;
    if (incomplete && !unwanted)
        fb_raw_table_leave_out(raw, "the labels, as %zu row%s none", missing,
                               missing == 1 ? " has" : "s have");
    if (unwanted || incomplete) {
        free(raw->labels);
        raw->labels = NULL;
        raw->label_count = 0;
    }
}

static fb_status match_categories(fb_raw_table *raw, const fb_encoding *encoding, fb_error *error)
{
    for (size_t k = 0; k < encoding->column_count; k++) {
        if (encoding->columns[k].role != FB_COLUMN_CATEGORY)
            continue;
        fb_raw_table_column *column = &raw->columns[raw->sources[k]];
        column->category_of_word = fb_alloc(column->words.count, sizeof(int32_t));
        if (!column->category_of_word)
            return FB_OUT_OF_MEMORY(error);
        for (size_t w = 0; w < column->words.count; w++) {
            const char *word = column->words.words[w];
            column->category_of_word[w] =
                fb_dictionary_find(&encoding->columns[k].categories, word, strlen(word));
        }
    }
    return FB_OK;
}

/* The features start as zeros. */
static fb_status encode_category(const fb_raw_table *raw, size_t row, size_t j,
                                 const fb_encoded_column *encoded, float *features, fb_error *error)
{
    const float cell = *fb_raw_table_cell(raw, row, j);
    if (isnan(cell)) {
        features[(size_t)encoded->fill] = 1;
        return FB_OK;
    }
    const fb_raw_table_column *column = &raw->columns[j];
    const int32_t word = (int32_t)cell, category = column->category_of_word[word];
    if (category >= 0)
        features[category] = 1;
    else if (raw->options->unseen == FB_UNSEEN_REFUSE)
        return FB_FAIL(error, FB_INVALID,
                       "row %zu, %s: the category '%.60s' was not in the training rows; set unseen "
                       "= zero to encode it as none of them (--unseen zero)",
                       row + 1, fb_raw_table_title(raw, j).text, column->words.words[word]);
    return FB_OK;
}

static fb_status encode_row(const fb_raw_table *raw, size_t row, const fb_encoding *encoding,
                            float *features, fb_error *error)
{
    const float *cells = fb_raw_table_cell(raw, row, 0);
    memset(features, 0, encoding->features * sizeof *features);
    for (size_t k = 0; k < encoding->column_count; k++) {
        const fb_encoded_column *encoded = &encoding->columns[k];
        const size_t j = raw->sources[k];
        if (encoded->role == FB_COLUMN_CATEGORY) {
            FB_TRY(encode_category(raw, row, j, encoded, features, error));
            features += encoded->categories.count;
        } else if (encoded->role == FB_COLUMN_NUMBER) {
            const float value = isnan(cells[j]) ? encoded->fill : cells[j];
            if (isnan(value))
                return FB_FAIL(
                    error, FB_INVALID,
                    "row %zu, %s: the value is missing, and the model has no mean for it", row + 1,
                    fb_raw_table_title(raw, j).text);
            *features++ = value;
        }
    }
    return FB_OK;
}

/* Whether the features are one run of each row's cells, as they are in most files. */
static bool is_plain_run(const fb_raw_table *raw, const fb_encoding *encoding, size_t *first)
{
    size_t count = 0;
    for (size_t k = 0; k < encoding->column_count; k++) {
        const fb_column_role role = encoding->columns[k].role;
        if (role == FB_COLUMN_NUMBER && count == 0)
            *first = raw->sources[k];
        if (role == FB_COLUMN_CATEGORY ||
            (role == FB_COLUMN_NUMBER && raw->sources[k] != *first + count++))
            return false;
    }
    return fb_raw_table_missing_rule(raw) != FB_MISSING_IMPUTE;
}

static void take_run(fb_raw_table *raw, size_t first, fb_dataset *dataset)
{
    const size_t row_size = dataset->features * sizeof(float);
    for (size_t i = 0; dataset->features < raw->width && i < raw->rows; i++)
        memmove(raw->values + i * dataset->features, fb_raw_table_cell(raw, i, first), row_size);
    float *smaller = realloc(raw->values, fb_max_size(raw->rows * row_size, 1));
    dataset->values = smaller ? smaller : raw->values;
    raw->values = NULL;
}

static fb_status encode_values(fb_raw_table *raw, const fb_encoding *encoding, fb_dataset *dataset,
                               fb_error *error)
{
    size_t first = 0;
    dataset->rows = raw->rows;
    dataset->features = encoding->features;
    if (is_plain_run(raw, encoding, &first)) {
        take_run(raw, first, dataset);
        return FB_OK;
    }
    FB_TRY(fb_raw_table_check_size(raw, raw->rows, encoding->features, error));
    FB_TRY(match_categories(raw, encoding, error));
    dataset->values = fb_alloc(raw->rows, encoding->features * sizeof(float));
    if (!dataset->values)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < raw->rows; i++)
        FB_TRY(encode_row(raw, i, encoding, dataset->values + i * encoding->features, error));
    return fb_mark_values(raw, dataset, error);
}

static fb_status encode_labels(fb_raw_table *raw, fb_dataset *dataset, fb_error *error)
{
    fb_dictionary classes = {0};
    fb_status status = fb_number_classes(raw, &classes, error);
    if (status == FB_OK)
        status = fb_dataset_name_classes(dataset, classes.words, classes.count, error);
    dataset->labels = raw->labels;
    raw->labels = NULL;
    if (dataset->encoding)
        dataset->encoding->classes = classes;
    else
        fb_dictionary_free(&classes);
    return status;
}

fb_status fb_raw_table_encode(fb_raw_table *raw, fb_dataset *dataset, fb_error *error)
{
    FB_TRY(spell_columns(raw, error));
    FB_TRY(fb_check_inferred_label(raw, error));
    forget_unwanted_labels(raw);
    FB_TRY(fb_drop_rows(raw, error));
    if (!raw->model)
        FB_TRY(fb_fit_encoding(raw, &dataset->encoding, error));
    FB_TRY(encode_values(raw, raw->model ? raw->model : dataset->encoding, dataset, error));
    dataset->queries = raw->queries;
    dataset->query_names = raw->query_names;
    raw->queries = NULL;
    raw->query_names = (fb_dictionary){0};
    return raw->labels ? encode_labels(raw, dataset, error) : FB_OK;
}
