#include "data/table/raw_table.h"

#include "core/memory.h"
#include "core/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fb_raw_table_free(fb_raw_table *raw)
{
    for (size_t j = 0; raw->columns && j < raw->width; j++) {
        free(raw->columns[j].name);
        free(raw->columns[j].rows_of_word);
        free(raw->columns[j].category_of_word);
        fb_dictionary_free(&raw->columns[j].words);
    }
    free(raw->columns);
    free(raw->values);
    free(raw->sources);
    free(raw->labels);
    fb_dictionary_free(&raw->label_words);
    free(raw->queries);
    fb_dictionary_free(&raw->query_names);
    fb_text_free(&raw->notes);
    fb_input_close(&raw->input);
}

void fb_raw_table_note(fb_raw_table *raw, const char *key, const char *format, ...)
{
    char value[FB_DATA_PATH_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    fb_text_printf(&raw->notes, "%s: %s\n", key, value);
}

fb_status fb_raw_table_check_size(const fb_raw_table *raw, size_t rows, size_t width,
                                  fb_error *error)
{
    if (width > FB_MOST_FEATURES)
        return FB_FAIL(error, FB_INVALID, "%zu columns pass the limit of %d", width,
                       FB_MOST_FEATURES);
    if (rows > FB_MOST_ROWS)
        return FB_FAIL(error, FB_INVALID, "%zu rows pass the limit of %d", rows, FB_MOST_ROWS);
    const size_t bytes = rows * width * sizeof(float);
    if (bytes > raw->memory_limit)
        return FB_FAIL(error, FB_INVALID,
                       "%zu rows of %zu values take %zu MiB, which passes the memory limit of %zu "
                       "MiB (the memory_limit setting, or else the memory at hand)",
                       rows, width, fb_divide_up(bytes, 1 << 20), raw->memory_limit >> 20);
    return FB_OK;
}

fb_status fb_raw_table_set_width(fb_raw_table *raw, size_t width, fb_error *error)
{
    if (width == 0)
        return FB_FAIL(error, FB_INVALID, "the rows have no features");
    FB_TRY(fb_raw_table_check_size(raw, 1, width, error));
    raw->columns = calloc(width, sizeof *raw->columns);
    raw->width = width;
    return raw->columns ? FB_OK : FB_OUT_OF_MEMORY(error);
}

fb_status fb_raw_table_add_row(fb_raw_table *raw, float **row, fb_error *error)
{
    FB_TRY(fb_raw_table_check_size(raw, raw->rows + 1, raw->width, error));
    const size_t wanted = (raw->rows + 1) * raw->width;
    if (wanted > raw->value_capacity) {
        /* Growing by a quarter leaves more of a capped address space usable than doubling. */
        const size_t capacity = wanted + wanted / 4;
        float *values = realloc(raw->values, capacity * sizeof *values);
        if (!values)
            return FB_FAIL(error, FB_INVALID, "the rows pass the limit of the memory at hand");
        raw->values = values;
        raw->value_capacity = capacity;
    }
    *row = raw->values + raw->rows++ * raw->width;
    return FB_OK;
}

static fb_status add_new_word(fb_dictionary *words, fb_span word, int32_t *number, fb_error *error)
{
    if (fb_span_length(word) > FB_LONGEST_WORD)
        return FB_FAIL(error, FB_INVALID, "'%.*s...' is longer than the limit of %d bytes",
                       FB_SPAN_SHOWN(word), FB_LONGEST_WORD);
    if (words->count >= FB_MOST_CLASSES)
        return FB_FAIL(error, FB_INVALID, "more than %d different labels", FB_MOST_CLASSES);
    *number = fb_dictionary_add(words, word.begin, fb_span_length(word));
    return *number < 0 ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

fb_status fb_raw_table_add_word(fb_dictionary *words, fb_span word, int32_t *number,
                                fb_error *error)
{
    for (const char *c = word.begin; c < word.end; c++) {
        if ((unsigned char)*c < ' ' && *c != '\t')
            return FB_FAIL(
                error, FB_INVALID,
                "there is a control character (byte %d) in the text; the file is corrupt "
                "or not text",
                *c);
    }
    *number = fb_dictionary_find(words, word.begin, fb_span_length(word));
    return *number >= 0 ? FB_OK : add_new_word(words, word, number, error);
}

fb_status fb_raw_table_add_label(fb_raw_table *raw, fb_span word, fb_error *error)
{
    int32_t number = -1;
    if (word.begin < word.end)
        FB_TRY(fb_raw_table_add_word(&raw->label_words, word, &number, error));
    if (!fb_reserve(&raw->labels, &raw->label_capacity, raw->label_count + 1, sizeof number))
        return FB_OUT_OF_MEMORY(error);
    raw->labels[raw->label_count++] = number;
    return FB_OK;
}

fb_status fb_raw_table_add_numeric_label(fb_raw_table *raw, float label, fb_error *error)
{
    if (fabsf(label) >= 0x1p24f)
        return FB_FAIL(error, FB_INVALID,
                       "the label %g of row %zu is too large to be held exactly; number the "
                       "classes lower, or set label = none if this is a feature",
                       (double)label, raw->label_count + 1);
    char text[FB_FLOAT_TEXT_SIZE];
    const size_t length = isnan(label) ? 0 : fb_format_float(label + 0.0f, text);
    return fb_raw_table_add_label(raw, (fb_span){text, text + length}, error);
}

fb_column_title fb_raw_table_title(const fb_raw_table *raw, size_t column)
{
    fb_column_title title;
    const char *name = raw->columns[column].name;
    if (name)
        snprintf(title.text, sizeof title.text, "column %zu (%.80s)", column + 1, name);
    else
        snprintf(title.text, sizeof title.text, "column %zu", column + 1);
    return title;
}

fb_status fb_raw_table_refuse_missing(const fb_raw_table *raw, size_t row, size_t column,
                                      fb_error *error)
{
    return FB_FAIL(error, FB_INVALID,
                   "row %zu, %s: missing value (empty, ?, NA or NaN); set missing = drop to leave "
                   "out such rows, or missing = impute to fill them in (--missing drop|impute)",
                   row + 1, fb_raw_table_title(raw, column).text);
}

fb_missing fb_raw_table_missing_rule(const fb_raw_table *raw)
{
    const fb_data_options *options = raw->options;
    const bool chosen = options->missing != FB_MISSING_REFUSE || fb_data_given(options, "missing");
    return !chosen && raw->model && raw->model->impute ? FB_MISSING_IMPUTE : options->missing;
}
