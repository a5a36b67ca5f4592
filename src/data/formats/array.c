#include "data/formats/array.h"

#include "core/memory.h"
#include "core/parse/number.h"

#include <math.h>
#include <stdlib.h>

static float from_half(uint64_t bits)
{
    const int exponent = (int)(bits >> 10) & 31, fraction = (int)bits & 1023;
    float size =
        exponent ? ldexpf((float)(1024 + fraction), exponent - 25) : ldexpf((float)fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static uint64_t load_bits(fb_element element, const unsigned char *bytes)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < element.size; i++)
        bits = bits << 8 | bytes[element.big_endian ? i : element.size - 1 - i];
    const uint64_t sign = element.kind == 'i' ? (uint64_t)1 << ((8 * element.size - 1) & 63) : 0;
    return (bits ^ sign) - sign;
}

static double to_double(fb_element element, uint64_t bits)
{
    if (element.kind != 'f')
        return element.kind == 'u' ? (double)bits : (double)(int64_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return element.size == 2 ? from_half(bits) : element.size == 4 ? narrow : wide;
}

/* A 64-bit integer must be rounded only once. */
static float convert_element(fb_element element, const unsigned char *bytes)
{
    const uint64_t bits = load_bits(element, bytes);
    if (element.kind != 'f')
        return element.kind == 'u' ? (float)bits : (float)(int64_t)bits;
    return (float)to_double(element, bits);
}

void fb_keep_exact_elements(fb_raw_table *raw, size_t rows, fb_element element, const void *bytes,
                            size_t first, size_t count)
{
    if (element.size <= (element.kind == 'f' ? 4 : 2) || !fb_raw_table_wants_exact(raw, 0))
        return;
    for (size_t at = first; at < first + count; at++) {
        const size_t row = raw->stored_by_columns ? at % rows : at / raw->width;
        const size_t column = raw->stored_by_columns ? at / rows : at % raw->width;
        const unsigned char *b = (const unsigned char *)bytes + (at - first) * element.size;
        if (fb_raw_table_wants_exact(raw, row))
            fb_raw_table_keep_exact(raw, row, column, to_double(element, load_bits(element, b)));
        else if (raw->stored_by_columns)
            at += rows - row - 1;
        else
            return;
    }
}

fb_status fb_add_encoded_label(fb_raw_table *raw, fb_decoder *decoder, fb_span bytes,
                               fb_error *error)
{
    fb_text text = {0};
    fb_status status = fb_decode(decoder, bytes, true, &text, error);
    if (status == FB_OK)
        status =
            fb_raw_table_add_label(raw, fb_span_trim(fb_span_of(fb_text_string(&text))), error);
    fb_text_free(&text);
    return status;
}

void fb_convert_elements(fb_element element, const void *bytes, size_t count, float *values)
{
    const unsigned char *b = bytes;
    const bool native_float = element.kind == 'f' && !element.big_endian;
    if (native_float && element.size == sizeof(float)) {
        memcpy(values, bytes, count * sizeof(float));
    } else if (native_float && element.size == sizeof(double)) {
        for (size_t i = 0; i < count; i++) {
            double value;
            memcpy(&value, b + i * sizeof value, sizeof value);
            values[i] = (float)value;
        }
    } else if (element.kind == 'u' && element.size == 1) {
        for (size_t i = 0; i < count; i++)
            values[i] = b[i];
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] = convert_element(element, b + i * element.size);
    }
}

fb_status fb_take_header(fb_raw_table *raw, size_t size, fb_span *bytes, fb_error *error)
{
    FB_TRY(fb_input_take(&raw->input, size, bytes, error));
    if (fb_span_length(*bytes) < size)
        return FB_FAIL(error, FB_INVALID, "the %s file is truncated within its header",
                       raw->format);
    return FB_OK;
}

static fb_status refuse_truncated(const fb_raw_table *raw, size_t claimed, size_t held,
                                  fb_error *error)
{
    return FB_FAIL(error, FB_INVALID,
                   "the %s header claims %zu rows, but the file holds at most %zu; it is truncated "
                   "or corrupt, so copy or fetch it again",
                   raw->format, claimed, held);
}

fb_status fb_check_claim(const fb_raw_table *raw, size_t rows, size_t width, size_t row_size,
                         fb_error *error)
{
    const size_t size = fb_stream_size(raw->input.stream);
    if (rows == 0 || width == 0)
        return FB_FAIL(error, FB_INVALID, "the file has no %s", rows ? "features" : "rows");
    FB_TRY(fb_raw_table_check_size(raw, 0, width, error));
    if (size != SIZE_MAX && rows > size / row_size)
        return refuse_truncated(raw, rows, size / row_size, error);
    return fb_raw_table_check_size(raw, rows, width, error);
}

fb_status fb_take_row(fb_raw_table *raw, size_t rows, size_t row_size, fb_span *bytes,
                      fb_error *error)
{
    FB_TRY(fb_input_take(&raw->input, row_size, bytes, error));
    return fb_span_length(*bytes) < row_size ? refuse_truncated(raw, rows, raw->rows, error)
                                             : FB_OK;
}

fb_status fb_expect_end(fb_raw_table *raw, fb_error *error)
{
    fb_span rest;
    FB_TRY(fb_input_peek(&raw->input, 1, &rest, error));
    if (rest.begin < rest.end)
        return FB_FAIL(error, FB_INVALID,
                       "the file goes on after the %zu rows that its %s header claims; it is "
                       "corrupt, or has another format",
                       raw->rows, raw->format);
    return FB_OK;
}

fb_status fb_read_array(fb_raw_table *raw, fb_element element, size_t rows, size_t width,
                        fb_error *error)
{
    FB_TRY(fb_check_claim(raw, rows, width, width * element.size, error));
    FB_TRY(fb_raw_table_set_width(raw, width, error));
    while (raw->rows < rows) {
        fb_span bytes;
        float *row;
        FB_TRY(fb_take_row(raw, rows, width * element.size, &bytes, error));
        FB_TRY(fb_raw_table_add_row(raw, &row, error));
        fb_convert_elements(element, bytes.begin, width, row);
        fb_keep_exact_elements(raw, rows, element, bytes.begin, (raw->rows - 1) * width, width);
    }
    return fb_expect_end(raw, error);
}

fb_status fb_put_in_row_order(fb_raw_table *raw, fb_error *error)
{
    if (!raw->stored_by_columns || raw->width == 1 || !raw->values)
        return FB_OK;
    enum { ROWS_AT_ONCE = 32 }; /* so that each cache line is read once */
    const size_t rows = raw->rows, width = raw->width;
    float *values = fb_alloc(rows, width * sizeof(float));
    if (!values)
        return FB_OUT_OF_MEMORY(error);
    for (size_t first = 0; first < rows; first += ROWS_AT_ONCE) {
        for (size_t j = 0; j < width; j++) {
            for (size_t i = first; i < fb_min_size(first + ROWS_AT_ONCE, rows); i++)
                values[i * width + j] = raw->values[j * rows + i];
        }
    }
    free(raw->values);
    raw->values = values;
    raw->value_capacity = rows * width;
    return FB_OK;
}

fb_status fb_assign_matrix_roles(fb_raw_table *raw, fb_error *error)
{
    for (size_t j = raw->width; raw->rows >= FB_ROWS_FOR_EMPTY && j-- > 0;) {
        raw->columns[j].empty = fb_raw_table_lacks_values(raw, j);
        if (!raw->columns[j].empty)
            break;
    }
    fb_label_hint hint = {.column = fb_usual_label_column(raw)};
    for (size_t i = 0; i < raw->rows && !hint.fractional; i++)
        hint.fractional = !fb_is_whole(raw->values[i * raw->width + hint.column]);
    return fb_raw_table_assign_roles(raw, hint, error);
}

fb_status fb_assign_feature_roles(fb_raw_table *raw, bool labelled, fb_error *error)
{
    return fb_raw_table_assign_roles(raw, (fb_label_hint){FB_NO_COLUMN, labelled, false}, error);
}
