#include "data/table/raw_table.h"

#include "core/memory.h"
#include "core/parse/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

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
    fb_text_free(&raw->left_out);
    fb_dictionary_free(&raw->not_missing);
    free(raw->exact);
    fb_input_close(&raw->input);
    if (*raw->copy)
        unlink(raw->copy);
}

void fb_raw_table_note(fb_raw_table *raw, const char *key, const char *format, ...)
{
    char value[FB_DATA_PATH_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    for (char *c = value; *c; c++) {
        if ((unsigned char)*c < ' ')
            *c = ' ';
    }
    fb_text_printf(&raw->notes, "%s: %s\n", key, value);
}

void fb_raw_table_leave_out(fb_raw_table *raw, const char *format, ...)
{
    char item[FB_WARNING_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(item, sizeof item, format, arguments);
    va_end(arguments);
    fb_text_printf(&raw->left_out, "%s%s", raw->left_out.length ? ", " : "", item);
}

size_t fb_raw_table_find_column(const fb_raw_table *raw, const char *name)
{
    size_t found = FB_NO_COLUMN;
    for (size_t j = 0; j < raw->width; j++) {
        const char *own = raw->columns[j].name;
        if (own && strcmp(own, name) == 0)
            return j;
        if (own && found == FB_NO_COLUMN && strcasecmp(own, name) == 0)
            found = j;
    }
    return found;
}

fb_status fb_raw_table_check_size(const fb_raw_table *raw, size_t rows, size_t width,
                                  fb_error *error)
{
    if (width > FB_MOST_FEATURES)
        return FB_FAIL(error, FB_INVALID,
                       "%zu columns pass the limit of %d; held dense, %zu row%s of them would take "
                       "%.3g GiB; %s",
                       width, FB_MOST_FEATURES, rows, fb_plural(rows),
                       (double)rows * (double)width * sizeof(float) / 0x1p30, FB_FEWER_FEATURES);
    if (rows > FB_MOST_ROWS)
        return FB_FAIL(error, FB_INVALID, "%zu rows pass the limit of %d", rows, FB_MOST_ROWS);
    const size_t bytes = rows * width * sizeof(float);
    if (bytes > raw->memory_limit)
        return FB_FAIL(
            error, FB_INVALID,
            "%zu rows of %zu values take %zu MiB, which passes the memory limit of %zu "
            "MiB (the memory_limit setting, or else the memory at hand); keep fewer rows "
            "in the file, or %s",
            rows, width, fb_divide_up(bytes, 1 << 20), raw->memory_limit >> 20, FB_FEWER_FEATURES);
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

fb_status fb_raw_table_allocate(fb_raw_table *raw, size_t rows, size_t width, fb_error *error)
{
    FB_TRY(fb_raw_table_check_size(raw, rows, width, error));
    FB_TRY(fb_raw_table_set_width(raw, width, error));
    raw->values = fb_alloc(rows, width * sizeof(float));
    raw->rows = rows;
    return raw->values
               ? FB_OK
               : FB_FAIL(error, FB_INVALID, "the rows pass the limit of the memory at hand");
}

void fb_raw_table_keep_exact(fb_raw_table *raw, size_t row, size_t column, double value)
{
    if (!raw->exact)
        raw->exact = calloc(FB_EXACT_ROWS * raw->width, sizeof *raw->exact);
    if (raw->exact) /* it only serves a warning */
        raw->exact[row * raw->width + column] = value;
}

bool fb_raw_table_lacks_values(const fb_raw_table *raw, size_t column)
{
    for (size_t i = 0; i < raw->rows; i++) {
        if (!isnan(raw->values[i * raw->width + column]))
            return false;
    }
    return true;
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

fb_status fb_raw_table_add_missing_label(fb_raw_table *raw, fb_span word, fb_error *error)
{
    const bool could_be_a_class = word.begin < word.end && !fb_span_is(word, "?");
    if (could_be_a_class && !*raw->missing_label)
        snprintf(raw->missing_label, sizeof raw->missing_label, "%.*s", FB_SPAN_SHOWN(word));
    raw->missing_label_rows += could_be_a_class && fb_span_is(word, raw->missing_label);
    return fb_raw_table_add_label(raw, (fb_span){0}, error);
}

bool fb_raw_table_keeps_word(const fb_raw_table *raw, fb_span word)
{
    for (size_t i = 0; i < raw->not_missing.count; i++) {
        if (fb_span_is(word, raw->not_missing.words[i]))
            return true;
    }
    return false;
}

fb_status fb_raw_table_take_labels(fb_raw_table *raw, fb_raw_table *source, fb_error *error)
{
    const size_t values = source->label_count ? 0 : source->rows * source->width;
    const bool is_vector = source->rows == 1 || source->width == 1;
    const size_t count = values ? values : source->label_count;
    if (count != raw->rows || (values && !is_vector))
        return FB_FAIL(error, FB_INVALID, "it holds %zu labels%s, but %s has %zu rows", count,
                       values && !is_vector ? " in several columns" : "", raw->path, raw->rows);
    if (raw->image_height && source->image_height && raw->image_height != source->image_height)
        return FB_FAIL(error, FB_INVALID,
                       "the ground truth is %zu pixels high, but the scene is %zu",
                       source->image_height, raw->image_height);
    for (size_t i = source->label_count; i < values; i++)
        FB_TRY(fb_raw_table_add_numeric_label(source, source->values[i], error));
    free(raw->labels);
    fb_dictionary_free(&raw->label_words);
    raw->labels = source->labels;
    raw->label_count = source->label_count;
    raw->label_words = source->label_words;
    memcpy(raw->missing_label, source->missing_label, sizeof raw->missing_label);
    raw->missing_label_rows = source->missing_label_rows;
    source->labels = NULL;
    source->label_words = (fb_dictionary){0};
    return FB_OK;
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

fb_column_title fb_raw_table_handle(const fb_raw_table *raw, size_t column)
{
    fb_column_title handle;
    const char *name = raw->columns[column].name;
    if (name && strlen(name) < 40 && !strpbrk(name, " ,;#'\"") && !strchr("0123456789-", *name) &&
        fb_raw_table_find_column(raw, name) == column)
        snprintf(handle.text, sizeof handle.text, "%s", name);
    else
        snprintf(handle.text, sizeof handle.text, "%zu", column + 1);
    return handle;
}

fb_status fb_raw_table_refuse_missing(fb_raw_table *raw, size_t row, size_t column, fb_error *error)
{
    const fb_place first = raw->columns[column].first_missing;
    raw->line = first.row == row + 1 ? first.line : 0;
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
