/* fvecs, ivecs and bvecs: each row is its width as an int32, then float32, int32 or byte values. */
#include "data/formats/array.h"

#include "core/memory.h"

static bool name_says(const fb_raw_table *raw, const char *extension)
{
    return strstr(fb_raw_table_file_name(raw), extension) != NULL;
}

/* Whether the width recurs at the start of each row that the head shows. */
static bool has_rows(const fb_raw_table *raw, fb_span head, size_t element_size,
                     const char *extension)
{
    const size_t length = fb_span_length(head), size = fb_stream_size(raw->input.stream);
    const int32_t width = length >= 4 ? fb_load_int32(head.begin) : 0;
    if (width < 1 || width > FB_MOST_FEATURES)
        return false;
    const size_t row_size = 4 + (size_t)width * element_size;
    size_t rows = 1;
    for (; rows * row_size + 4 <= length; rows++) {
        if (fb_load_int32(head.begin + rows * row_size) != width)
            return false;
    }
    const size_t known_size = raw->input.ended ? length : size;
    const bool whole = known_size != SIZE_MAX && known_size % row_size == 0;
    if (name_says(raw, extension) || rows >= 4)
        return true;
    /* A LibOPF file of a few rows can look like one row here. */
    return whole && !fb_format_libopf.recognise(raw, head);
}

/* As floats, integers of this size would be under 1e-36, or NaN. */
static bool holds_integers(const fb_raw_table *raw, fb_span head)
{
    if (name_says(raw, ".ivecs") || name_says(raw, ".fvecs"))
        return name_says(raw, ".ivecs");
    const size_t row_words = 1 + (size_t)fb_load_int32(head.begin);
    bool nonzero = false;
    for (size_t i = 0; i < fb_span_length(head) / 4; i++) {
        const int32_t word = fb_load_int32(head.begin + 4 * i);
        if (word < -(1 << 23) || word > 1 << 26)
            return false;
        nonzero |= word != 0 && i % row_words != 0;
    }
    return nonzero;
}

static bool recognise_fvecs(const fb_raw_table *raw, fb_span head)
{
    return !name_says(raw, ".bvecs") && has_rows(raw, head, 4, ".fvecs") &&
           !holds_integers(raw, head);
}

static bool recognise_bvecs(const fb_raw_table *raw, fb_span head)
{
    return has_rows(raw, head, 1, ".bvecs");
}

static bool recognise_ivecs(const fb_raw_table *raw, fb_span head)
{
    return !name_says(raw, ".bvecs") && has_rows(raw, head, 4, ".ivecs") &&
           holds_integers(raw, head);
}

static fb_status add_row(fb_raw_table *raw, fb_element element, fb_span bytes, fb_error *error)
{
    if (fb_span_length(bytes) < 4 + raw->width * element.size)
        return FB_FAIL(error, FB_INVALID,
                       "the %s file is truncated within row %zu; copy or fetch it again",
                       raw->format, raw->rows + 1);
    if (fb_load_int32(bytes.begin) != (int32_t)raw->width)
        return FB_FAIL(error, FB_INVALID,
                       "row %zu claims %d values, but row 1 has %zu; the %s file is corrupt",
                       raw->rows + 1, fb_load_int32(bytes.begin), raw->width, raw->format);
    float *row;
    FB_TRY(fb_raw_table_add_row(raw, &row, error));
    fb_convert_elements(element, bytes.begin + 4, raw->width, row);
    return FB_OK;
}

static fb_status read_rows(fb_raw_table *raw, fb_element element, fb_error *error)
{
    fb_span bytes;
    FB_TRY(fb_input_peek(&raw->input, 4, &bytes, error));
    if (fb_span_length(bytes) < 4)
        return FB_FAIL(error, FB_INVALID, "the %s file is truncated within row 1", raw->format);
    FB_TRY(fb_raw_table_set_width(raw, (uint32_t)fb_load_int32(bytes.begin), error));
    const size_t row_size = 4 + raw->width * element.size;
    const size_t size = fb_stream_size(raw->input.stream);
    if (size != SIZE_MAX)
        FB_TRY(fb_raw_table_check_size(raw, size / row_size, raw->width, error));
    for (;;) {
        FB_TRY(fb_input_take(&raw->input, row_size, &bytes, error));
        if (bytes.begin == bytes.end)
            return fb_assign_feature_roles(raw, false, error);
        FB_TRY(add_row(raw, element, bytes, error));
    }
}

static fb_status read_fvecs(fb_raw_table *raw, fb_error *error)
{
    return read_rows(raw, (fb_element){'f', 4, false}, error);
}

static fb_status read_ivecs(fb_raw_table *raw, fb_error *error)
{
    return read_rows(raw, (fb_element){'i', 4, false}, error);
}

static fb_status read_bvecs(fb_raw_table *raw, fb_error *error)
{
    return read_rows(raw, (fb_element){'u', 1, false}, error);
}

const fb_format fb_format_fvecs = {"fvecs", false, recognise_fvecs, read_fvecs};
const fb_format fb_format_ivecs = {"ivecs", false, recognise_ivecs, read_ivecs};
const fb_format fb_format_bvecs = {"bvecs", false, recognise_bvecs, read_bvecs};
