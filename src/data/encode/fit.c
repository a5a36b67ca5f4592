#include "data/encode/fit.h"

#include "core/memory.h"

#include <math.h>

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
    if (column->free_text && most == 1 && encoded->categories.count >= 10)
        return FB_FAIL(
            error, FB_INVALID,
            "%s%s holds a different text in every row, like an identifier; set drop = %zu "
            "to leave it out, or categorical = %zu to encode it",
            fb_raw_table_title(raw, j).text, column->deciding.row ? "" : ", a string attribute,",
            j + 1, j + 1);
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
        const float *row = fb_raw_table_cell(raw, i, 0);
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
        const float *row = fb_raw_table_cell(raw, i, 0);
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

fb_status fb_fit_encoding(fb_raw_table *raw, fb_encoding **fitted, fb_error *error)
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
        if (column->role == FB_COLUMN_CATEGORY && raw->options->distances)
            return FB_FAIL(error, FB_INVALID,
                           "%s holds words, not distances; set drop = %zu, or label = %zu if they "
                           "are the labels",
                           fb_raw_table_title(raw, j).text, j + 1, j + 1);
        if (column->role == FB_COLUMN_CATEGORY)
            FB_TRY(fit_categories(raw, j, encoded, error));
        encoding->features += fb_column_features(encoded);
    }
    if (encoding->features == 0)
        return FB_FAIL(
            error, FB_INVALID,
            "no column is left as a feature; check the delimiter, label and drop settings");
    return raw->options->distances ? FB_OK : fit_numbers(raw, encoding, error);
}
