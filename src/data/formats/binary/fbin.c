/* The vectors of the big-ann-benchmarks: the numbers of rows and of features as uint32, and then
 * the rows. There is no signature, and only the file's name tells the type of the values. */
#include "data/formats/array.h"

enum { HEADER_SIZE = 8 };

static bool is_named(const fb_raw_table *raw, const char *extension)
{
    return strcasestr(fb_raw_table_file_name(raw), extension) != NULL;
}

static fb_status read_rows(fb_raw_table *raw, fb_element element, fb_error *error)
{
    fb_span header;
    FB_TRY(fb_take_header(raw, HEADER_SIZE, &header, error));
    const size_t rows = (uint32_t)fb_load_int32(header.begin);
    const size_t width = (uint32_t)fb_load_int32(header.begin + 4);
    FB_TRY(fb_read_array(raw, element, rows, width, error));
    return fb_assign_feature_roles(raw, false, error);
}

#define FORMAT(name, kind, size)                                                                   \
    static bool recognise_##name(const fb_raw_table *raw, fb_span head)                            \
    {                                                                                              \
        (void)head;                                                                                \
        return is_named(raw, "." #name);                                                           \
    }                                                                                              \
    static fb_status read_##name(fb_raw_table *raw, fb_error *error)                               \
    {                                                                                              \
        return read_rows(raw, (fb_element){kind, size, false}, error);                             \
    }                                                                                              \
    const fb_format fb_format_##name = {#name, false, recognise_##name, read_##name}

FORMAT(fbin, 'f', 4);
FORMAT(ibin, 'i', 4);
FORMAT(u8bin, 'u', 1);
FORMAT(i8bin, 'i', 1);
