#include "data/formats/raw_table.h"

#include "core/memory.h"
#include "core/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fb_sheet_free(fb_sheet *sheet)
{
    for (size_t j = 0; sheet->columns && j < sheet->width; j++) {
        free(sheet->columns[j].name);
        free(sheet->columns[j].rows_of_word);
        free(sheet->columns[j].category_of_word);
        fb_dictionary_free(&sheet->columns[j].words);
    }
    free(sheet->columns);
    free(sheet->values);
    free(sheet->sources);
    free(sheet->labels);
    fb_dictionary_free(&sheet->label_words);
    free(sheet->queries);
    fb_dictionary_free(&sheet->query_names);
    fb_text_free(&sheet->notes);
    fb_input_close(&sheet->input);
}

void fb_sheet_note(fb_sheet *sheet, const char *key, const char *format, ...)
{
    char value[FB_DATA_PATH_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    fb_text_printf(&sheet->notes, "%s: %s\n", key, value);
}

fb_status fb_sheet_check_size(const fb_sheet *sheet, size_t rows, size_t width, fb_error *error)
{
    if (width > FB_MOST_FEATURES)
        return FB_FAIL(error, FB_INVALID, "%zu columns pass the limit of %d", width,
                       FB_MOST_FEATURES);
    if (rows > FB_MOST_ROWS)
        return FB_FAIL(error, FB_INVALID, "%zu rows pass the limit of %d", rows, FB_MOST_ROWS);
    const size_t bytes = rows * width * sizeof(float);
    if (bytes > sheet->memory_limit)
        return FB_FAIL(error, FB_INVALID,
                       "%zu rows of %zu values take %zu MiB, which passes the memory limit of %zu "
                       "MiB (the memory_limit setting, or else the memory at hand)",
                       rows, width, fb_divide_up(bytes, 1 << 20), sheet->memory_limit >> 20);
    return FB_OK;
}

fb_status fb_sheet_set_width(fb_sheet *sheet, size_t width, fb_error *error)
{
    if (width == 0)
        return FB_FAIL(error, FB_INVALID, "the rows have no features");
    FB_TRY(fb_sheet_check_size(sheet, 1, width, error));
    sheet->columns = calloc(width, sizeof *sheet->columns);
    sheet->width = width;
    return sheet->columns ? FB_OK : FB_OUT_OF_MEMORY(error);
}

fb_status fb_sheet_add_row(fb_sheet *sheet, float **row, fb_error *error)
{
    FB_TRY(fb_sheet_check_size(sheet, sheet->rows + 1, sheet->width, error));
    const size_t wanted = (sheet->rows + 1) * sheet->width;
    if (wanted > sheet->value_capacity) {
        /* Growing by a quarter leaves more of a capped address space usable than doubling. */
        const size_t capacity = wanted + wanted / 4;
        float *values = realloc(sheet->values, capacity * sizeof *values);
        if (!values)
            return FB_FAIL(error, FB_INVALID, "the rows pass the limit of the memory at hand");
        sheet->values = values;
        sheet->value_capacity = capacity;
    }
    *row = sheet->values + sheet->rows++ * sheet->width;
    return FB_OK;
}

static fb_status add_new_word(fb_dictionary *words, fb_span word, int32_t *number, fb_error *error)
{
    if (fb_span_length(word) > FB_LONGEST_WORD)
        return FB_FAIL(error, FB_INVALID, "'%.*s...' is longer than the limit of %d bytes",
                       FB_SPAN_SHOWN(word), FB_LONGEST_WORD);
    if (words->count >= FB_MOST_CLASSES)
        return FB_FAIL(error, FB_INVALID, "more than %d different labels", FB_MOST_CLASSES);
    fb_text text = {0};
    fb_text_append_legacy(&text, word.begin, fb_span_length(word));
    *number = text.failed ? -1 : fb_dictionary_add(words, text.data, text.length);
    fb_text_free(&text);
    return *number < 0 ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

fb_status fb_sheet_add_word(fb_dictionary *words, fb_span word, int32_t *number, fb_error *error)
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

fb_status fb_sheet_add_label(fb_sheet *sheet, fb_span word, fb_error *error)
{
    int32_t number = -1;
    if (word.begin < word.end)
        FB_TRY(fb_sheet_add_word(&sheet->label_words, word, &number, error));
    if (!fb_reserve(&sheet->labels, &sheet->label_capacity, sheet->label_count + 1, sizeof number))
        return FB_OUT_OF_MEMORY(error);
    sheet->labels[sheet->label_count++] = number;
    return FB_OK;
}

fb_status fb_sheet_add_numeric_label(fb_sheet *sheet, float label, fb_error *error)
{
    if (fabsf(label) >= 0x1p24f)
        return FB_FAIL(error, FB_INVALID,
                       "the label %g of row %zu is too large to be held exactly; number the "
                       "classes lower, or set label = none if this is a feature",
                       (double)label, sheet->label_count + 1);
    char text[FB_FLOAT_TEXT_SIZE];
    const size_t length = isnan(label) ? 0 : fb_format_float(label + 0.0f, text);
    return fb_sheet_add_label(sheet, (fb_span){text, text + length}, error);
}

fb_column_title fb_sheet_title(const fb_sheet *sheet, size_t column)
{
    fb_column_title title;
    const char *name = sheet->columns[column].name;
    if (name)
        snprintf(title.text, sizeof title.text, "column %zu (%.80s)", column + 1, name);
    else
        snprintf(title.text, sizeof title.text, "column %zu", column + 1);
    return title;
}

fb_status fb_sheet_refuse_missing(const fb_sheet *sheet, size_t row, size_t column, fb_error *error)
{
    return FB_FAIL(error, FB_INVALID,
                   "row %zu, %s: missing value (empty, ?, NA or NaN); set missing = drop to leave "
                   "out such rows, or missing = impute to fill them in (--missing drop|impute)",
                   row + 1, fb_sheet_title(sheet, column).text);
}

fb_missing fb_sheet_missing_rule(const fb_sheet *sheet)
{
    const fb_data_options *options = sheet->options;
    const bool chosen = options->missing != FB_MISSING_REFUSE || fb_data_given(options, "missing");
    return !chosen && sheet->model && sheet->model->impute ? FB_MISSING_IMPUTE : options->missing;
}
