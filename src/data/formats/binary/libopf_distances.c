/* The distances.dat of LibOPF's opf_distance: the number of rows as a little-endian int32, and then
 * the square matrix as float32. There is no signature. */
#include "data/formats/array.h"

enum { HEADER_SIZE = 4 };

/* By its length. Where that is wrong or unknown, a matrix must be expected, and the file must start
 * with the zero of a diagonal; the reader then explains any fault. */
static bool recognise(const fb_raw_table *raw, fb_span head)
{
    const size_t length = fb_span_length(head);
    const int32_t count = length > HEADER_SIZE + sizeof(float) ? fb_load_int32(head.begin) : 0;
    if (count < 2 || count > FB_MOST_FEATURES || fb_load_int32(head.begin + HEADER_SIZE) != 0)
        return false;
    const size_t size = raw->input.ended ? length : fb_stream_size(raw->input.stream);
    return raw->options->distances ||
           size == HEADER_SIZE + (size_t)count * (size_t)count * sizeof(float);
}

static fb_status read_distances(fb_raw_table *raw, fb_error *error)
{
    fb_span header;
    FB_TRY(fb_take_header(raw, HEADER_SIZE, &header, error));
    const size_t rows = (uint32_t)fb_load_int32(header.begin);
    FB_TRY(fb_read_array(raw, (fb_element){'f', sizeof(float), false}, rows, rows, error));
    return fb_assign_feature_roles(raw, false, error);
}

const fb_format fb_format_libopf_distances = {"libopf-distances", false, recognise, read_distances};
