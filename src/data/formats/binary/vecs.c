/* fvecs, ivecs and bvecs: each row is its width as an int32, then float32, int32 or byte values. */
#include "data/formats/array.h"

#include "core/memory.h"

static bool name_says(const fb_sheet *sheet, const char *extension)
{
    const char *slash = strrchr(sheet->path, '/');
    return strstr(slash ? slash : sheet->path, extension) != NULL;
}

/* Whether the width recurs at the start of each row that the head shows. */
static bool has_rows(const fb_sheet *sheet, fb_span head, size_t element_size,
                     const char *extension)
{
    const size_t length = fb_span_length(head), size = fb_stream_size(sheet->input.stream);
    const int32_t width = length >= 4 ? fb_load_int32(head.begin) : 0;
    if (width < 1 || width > FB_MOST_FEATURES)
        return false;
    const size_t row_size = 4 + (size_t)width * element_size;
    size_t rows = 1;
    for (; rows * row_size + 4 <= length; rows++) {
        if (fb_load_int32(head.begin + rows * row_size) != width)
            return false;
    }
    const size_t known_size = sheet->input.ended ? length : size;
    const bool whole = known_size != SIZE_MAX && known_size % row_size == 0;
    if (name_says(sheet, extension) || rows >= 4)
        return true;
    /* A LibOPF file of a few rows can look like one row here. */
    return whole && !fb_format_libopf.recognise(sheet, head);
}

/* As floats, integers of this size would be under 1e-36, or NaN. */
static bool holds_integers(const fb_sheet *sheet, fb_span head)
{
    if (name_says(sheet, ".ivecs") || name_says(sheet, ".fvecs"))
        return name_says(sheet, ".ivecs");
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

static bool recognise_fvecs(const fb_sheet *sheet, fb_span head)
{
    return !name_says(sheet, ".bvecs") && has_rows(sheet, head, 4, ".fvecs") &&
           !holds_integers(sheet, head);
}

static bool recognise_bvecs(const fb_sheet *sheet, fb_span head)
{
    return has_rows(sheet, head, 1, ".bvecs");
}

static bool recognise_ivecs(const fb_sheet *sheet, fb_span head)
{
    return !name_says(sheet, ".bvecs") && has_rows(sheet, head, 4, ".ivecs") &&
           holds_integers(sheet, head);
}

static fb_status add_row(fb_sheet *sheet, fb_element element, fb_span bytes, fb_error *error)
{
    if (fb_span_length(bytes) < 4 + sheet->width * element.size)
        return FB_FAIL(error, FB_INVALID,
                       "the %s file is truncated within row %zu; copy or fetch it again",
                       sheet->format, sheet->rows + 1);
    if (fb_load_int32(bytes.begin) != (int32_t)sheet->width)
        return FB_FAIL(error, FB_INVALID,
                       "row %zu claims %d values, but row 1 has %zu; the %s file is corrupt",
                       sheet->rows + 1, fb_load_int32(bytes.begin), sheet->width, sheet->format);
    float *row;
    FB_TRY(fb_sheet_add_row(sheet, &row, error));
    fb_convert_elements(element, bytes.begin + 4, sheet->width, row);
    return FB_OK;
}

static fb_status read_rows(fb_sheet *sheet, fb_element element, fb_error *error)
{
    fb_span bytes;
    FB_TRY(fb_input_peek(&sheet->input, 4, &bytes, error));
    if (fb_span_length(bytes) < 4)
        return FB_FAIL(error, FB_INVALID, "the %s file is truncated within row 1", sheet->format);
    FB_TRY(fb_sheet_set_width(sheet, (uint32_t)fb_load_int32(bytes.begin), error));
    const size_t row_size = 4 + sheet->width * element.size;
    const size_t size = fb_stream_size(sheet->input.stream);
    if (size != SIZE_MAX)
        FB_TRY(fb_sheet_check_size(sheet, size / row_size, sheet->width, error));
    for (;;) {
        FB_TRY(fb_input_take(&sheet->input, row_size, &bytes, error));
        if (bytes.begin == bytes.end)
            return fb_assign_feature_roles(sheet, false, error);
        FB_TRY(add_row(sheet, element, bytes, error));
    }
}

static fb_status read_fvecs(fb_sheet *sheet, fb_error *error)
{
    return read_rows(sheet, (fb_element){'f', 4, false}, error);
}

static fb_status read_ivecs(fb_sheet *sheet, fb_error *error)
{
    return read_rows(sheet, (fb_element){'i', 4, false}, error);
}

static fb_status read_bvecs(fb_sheet *sheet, fb_error *error)
{
    return read_rows(sheet, (fb_element){'u', 1, false}, error);
}

const fb_format fb_format_fvecs = {"fvecs", false, recognise_fvecs, read_fvecs};
const fb_format fb_format_ivecs = {"ivecs", false, recognise_ivecs, read_ivecs};
const fb_format fb_format_bvecs = {"bvecs", false, recognise_bvecs, read_bvecs};
