#include "data/encode/encode.h"

#include "core/memory.h"
#include "core/number.h"
#include "data/encode/classes.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static float *cell_at(const fb_raw_table *raw, size_t row, size_t column)
{
    return &raw->values[row * raw->width + column];
}

/* A binary format's label or category column holds numbers, which become words here. */
static fb_status spell_column(fb_raw_table *raw, size_t j, fb_error *error)
{
    fb_raw_table_column *column = &raw->columns[j];
    for (size_t i = 0; i < raw->rows; i++) {
        float *cell = cell_at(raw, i, j);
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
    const bool incomplete =
        missing == raw->rows || (missing > 0 && fb_raw_table_missing_rule(raw) != FB_MISSING_DROP);
    if (strcasecmp(raw->options->label, "none") == 0 || (raw->model && incomplete)) {
        free(raw->labels);
        raw->labels = NULL;
        raw->label_count = 0;
    }
}

static bool all_finite(const float *values, size_t count)
{
    int faults = 0;
    for (size_t j = 0; j < count; j++)
        faults |= !(fabsf(values[j]) <= FLT_MAX);
    return !faults;
}

static fb_status count_missing(const fb_raw_table *raw, size_t row, size_t *count, fb_error *error)
{
    *count = 0;
    if (all_finite(cell_at(raw, row, 0), raw->width))
        return FB_OK;
    for (size_t j = 0; j < raw->width; j++) {
        const float value = *cell_at(raw, row, j);
        const fb_column_role role = raw->columns[j].role;
        if (isfinite(value) || role == FB_COLUMN_DROPPED || role == FB_COLUMN_LABEL)
            continue;
        if (isinf(value))
            return FB_FAIL(error, FB_INVALID,
                           "row %zu, %s: the value is infinite, or too large for float32", row + 1,
                           fb_raw_table_title(raw, j).text);
        if (fb_raw_table_missing_rule(raw) == FB_MISSING_REFUSE)
            return fb_raw_table_refuse_missing(raw, row, j, error);
        ++*count;
    }
    return FB_OK;
}

static fb_status mark_incomplete_rows(fb_raw_table *raw, bool *unwanted, fb_error *error)
{
    const fb_missing rule = fb_raw_table_missing_rule(raw);
    size_t values = 0, rows = 0;
    for (size_t i = 0; i < raw->rows; i++) {
        size_t count;
        if (unwanted[i])
            continue;
        FB_TRY(count_missing(raw, i, &count, error));
        const bool unlabelled = raw->labels && raw->labels[i] < 0;
        if (unlabelled && rule == FB_MISSING_REFUSE)
            return FB_FAIL(
                error, FB_INVALID,
                "row %zu: the label is missing; set missing = drop to leave out such rows", i + 1);
        unwanted[i] = unlabelled || (count > 0 && rule == FB_MISSING_DROP);
        values += unwanted[i] ? 0 : count;
        rows += unwanted[i];
    }
    if (values)
        fb_raw_table_note(raw, "imputed_values", "%zu", values);
    if (rows)
        fb_raw_table_note(raw, "incomplete_rows_dropped", "%zu", rows);
    return FB_OK;
}

static void remove_rows(fb_raw_table *raw, const bool *unwanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < raw->rows; i++) {
        if (unwanted[i])
            continue;
        if (kept < i)
            memcpy(cell_at(raw, kept, 0), cell_at(raw, i, 0), raw->width * sizeof(float));
        if (raw->labels)
            raw->labels[kept] = raw->labels[i];
        if (raw->queries)
            raw->queries[kept] = raw->queries[i];
        kept++;
    }
    raw->rows = kept;
}

static fb_status drop_rows(fb_raw_table *raw, fb_error *error)
{
    bool *unwanted = fb_alloc_zero(raw->rows, sizeof *unwanted);
    if (!unwanted)
        return FB_OUT_OF_MEMORY(error);
    fb_status status = fb_mark_dropped_classes(raw, unwanted, error);
    if (status == FB_OK)
        status = mark_incomplete_rows(raw, unwanted, error);
    if (status == FB_OK)
        remove_rows(raw, unwanted);
    free(unwanted);
    if (status == FB_OK && raw->rows == 0)
        return FB_FAIL(error, FB_INVALID, "no row is left after missing = drop and drop_classes");
    return status;
}

static fb_status refuse_empty_column(const fb_raw_table *raw, size_t j, fb_error *error)
{
    return FB_FAIL(error, FB_INVALID, "%s has no values; set drop = %zu to leave it out",
                   fb_raw_table_title(raw, j).text, j + 1);
}

/* Keeps the categories that are used or declared, in sorted order, and finds the commonest. */
static fb_status fit_categories(const fb_raw_table *raw, size_t j, fb_encoded_column *encoded,
                                fb_error *error)
{
    const fb_raw_table_column *column = &raw->columns[j];
    const size_t *counts = column->rows_of_word;
    const char *commonest = NULL;
    size_t most = 0;
    for (size_t w = 0; w < column->words.count; w++) {
        const char *word = column->words.words[w];
        if ((counts[w] || column->declared) &&
            fb_dictionary_add(&encoded->categories, word, strlen(word)) < 0)
            return FB_OUT_OF_MEMORY(error);
        if (counts[w] > most || (commonest && counts[w] == most && strcmp(word, commonest) < 0)) {
            most = counts[w];
            commonest = word;
        }
    }
    if (!commonest)
        return refuse_empty_column(raw, j, error);
    if (column->deciding_line && most == 1 && encoded->categories.count >= 10)
        return FB_FAIL(error, FB_INVALID,
                       "%s holds a different text in every row, like an identifier; set drop = %zu "
                       "to leave it out, or categorical = %zu to encode it",
                       fb_raw_table_title(raw, j).text, j + 1, j + 1);
    fb_dictionary_sort(&encoded->categories);
    encoded->fill = (float)fb_dictionary_find(&encoded->categories, commonest, strlen(commonest));
    return FB_OK;
}

static fb_status count_words(fb_raw_table *raw, fb_error *error)
{
    size_t first = raw->width, end = 0;
    for (size_t j = 0; j < raw->width; j++) {
        fb_raw_table_column *column = &raw->columns[j];
        if (column->role != FB_COLUMN_CATEGORY)
            continue;
        column->rows_of_word = fb_alloc_zero(column->words.count, sizeof(size_t));
        if (!column->rows_of_word)
            return FB_OUT_OF_MEMORY(error);
        first = fb_min_size(first, j);
        end = j + 1;
    }
    for (size_t i = 0; i < raw->rows; i++) {
        const float *row = cell_at(raw, i, 0);
        for (size_t j = first; j < end; j++) {
            if (raw->columns[j].rows_of_word && !isnan(row[j]))
                raw->columns[j].rows_of_word[(int32_t)row[j]]++;
        }
    }
    return FB_OK;
}

/* One pass in row order over all columns, whatever their roles, which the compiler vectorises. */
static void add_up_columns(const fb_raw_table *raw, double *restrict sums,
                           uint32_t *restrict counts, uint32_t *restrict fractions)
{
    for (size_t i = 0; i < raw->rows; i++) {
        const float *row = cell_at(raw, i, 0);
        for (size_t j = 0; j < raw->width; j++) {
            const bool present = !isnan(row[j]);
            const float size = fabsf(row[j]), rounded = (size + 0x1p23f) - 0x1p23f;
            sums[j] += present ? row[j] : 0.0f;
            counts[j] += present;
            fractions[j] |= isless(size, 0x1p23f) & (rounded != size);
        }
    }
}

static fb_status fit_numbers(const fb_raw_table *raw, fb_encoding *encoding, fb_error *error)
{
    fb_arena arena = {0};
    double *sums = fb_arena_zero(&arena, raw->width, sizeof *sums);
    uint32_t *counts = fb_arena_zero(&arena, raw->width, sizeof *counts);
    uint32_t *fractions = fb_arena_zero(&arena, raw->width, sizeof *fractions);
    fb_status status = arena.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
    if (status == FB_OK)
        add_up_columns(raw, sums, counts, fractions);
    for (size_t j = 0; status == FB_OK && j < raw->width; j++) {
        if (raw->columns[j].role != FB_COLUMN_NUMBER)
            continue;
        if (counts[j] == 0)
            status = refuse_empty_column(raw, j, error);
        else
            encoding->columns[j].fill = (float)(sums[j] / counts[j]);
        encoding->columns[j].fractional = fractions[j];
    }
    fb_arena_free(&arena);
    return status;
}

static fb_status fit_encoding(fb_raw_table *raw, fb_encoding **fitted, fb_error *error)
{
    fb_encoding *encoding = *fitted = fb_encoding_new(raw->width);
    raw->sources = fb_alloc(raw->width, sizeof *raw->sources);
    if (!encoding || !raw->sources)
        return FB_OUT_OF_MEMORY(error);
    FB_TRY(count_words(raw, error));
    encoding->impute = raw->options->missing == FB_MISSING_IMPUTE;
    encoding->index_base = raw->index_base;
    for (size_t j = 0; j < raw->width; j++) {
        const fb_raw_table_column *column = &raw->columns[j];
        fb_encoded_column *encoded = &encoding->columns[j];
        raw->sources[j] = j;
        encoded->role = column->role;
        encoded->name = column->name ? strdup(column->name) : NULL;
        if (column->name && !encoded->name)
            return FB_OUT_OF_MEMORY(error);
        if (column->role == FB_COLUMN_CATEGORY)
            FB_TRY(fit_categories(raw, j, encoded, error));
        encoding->features += fb_column_features(encoded);
    }
    if (encoding->features == 0)
        return FB_FAIL(
            error, FB_INVALID,
            "no column is left as a feature; check the delimiter, label and drop settings");
    return fit_numbers(raw, encoding, error);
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
    const float cell = *cell_at(raw, row, j);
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
    const float *cells = cell_at(raw, row, 0);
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
        memmove(raw->values + i * dataset->features, cell_at(raw, i, first), row_size);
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
    return FB_OK;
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
    FB_TRY(drop_rows(raw, error));
    if (!raw->model)
        FB_TRY(fit_encoding(raw, &dataset->encoding, error));
    FB_TRY(encode_values(raw, raw->model ? raw->model : dataset->encoding, dataset, error));
    dataset->queries = raw->queries;
    dataset->query_names = raw->query_names;
    raw->queries = NULL;
    raw->query_names = (fb_dictionary){0};
    return raw->labels ? encode_labels(raw, dataset, error) : FB_OK;
}
