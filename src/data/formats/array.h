/* What the binary formats share: arrays of typed numbers, and checks against the file's length. */
#ifndef FB_DATA_FORMATS_ARRAY_H
#define FB_DATA_FORMATS_ARRAY_H

#include "data/formats/formats.h"

#include <string.h>

typedef struct {
    char kind;    /* 'f', 'i' or 'u' */
    uint8_t size; /* in bytes: 1, 2, 4 or 8 */
    bool big_endian;
} fb_element;

static inline int32_t fb_load_int32(const char *bytes)
{
    int32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* Converts to the nearest float32. */
void fb_convert_elements(fb_element element, const void *bytes, size_t count, float *values);

/* Passes to fb_raw_table_keep_exact what it wants of `count` elements, which start at number
 * `first` in the file's order. The table will have `rows` rows. */
void fb_keep_exact_elements(fb_raw_table *raw, size_t rows, fb_element element, const void *bytes,
                            size_t first, size_t count);

/* Adds a string, which may be padded with zeros or blanks, as the next label. */
fb_status fb_add_encoded_label(fb_raw_table *raw, fb_decoder *decoder, fb_span bytes,
                               fb_error *error);

/* Takes `size` bytes of the header, or refuses the file as truncated. */
fb_status fb_take_header(fb_raw_table *raw, size_t size, fb_span *bytes, fb_error *error);

/* Refuses a header's claim at once, if it passes the file's length or a limit. */
fb_status fb_check_claim(const fb_raw_table *raw, size_t rows, size_t width, size_t row_size,
                         fb_error *error);

/* Takes the next row of the `rows` that the header claims. */
fb_status fb_take_row(fb_raw_table *raw, size_t rows, size_t row_size, fb_span *bytes,
                      fb_error *error);

/* Refuses bytes after the last row, and has a packed file's checksum verified. */
fb_status fb_expect_end(fb_raw_table *raw, fb_error *error);

/* Reads all that is left as a row-major array, and sets the raw table's width. */
fb_status fb_read_array(fb_raw_table *raw, fb_element element, size_t rows, size_t width,
                        fb_error *error);

/* After the values have been read in the file's order. */
fb_status fb_put_in_row_order(fb_raw_table *raw, fb_error *error);

/* Assigns roles in a matrix that has been read, with the label last by default. */
fb_status fb_assign_matrix_roles(fb_raw_table *raw, fb_error *error);

/* Assigns roles in a format whose columns are all features. */
fb_status fb_assign_feature_roles(fb_raw_table *raw, bool labelled, fb_error *error);

#endif
