/* The header of a NumPy .npy file. */
#ifndef FB_DATA_FORMATS_BINARY_NPY_H
#define FB_DATA_FORMATS_BINARY_NPY_H

#include "data/formats/array.h"

enum { FB_NPY_HEAD_SIZE = 8192 }; /* holds any header */

typedef struct {
    fb_element element; /* of the kind 'U' or 'S' for strings, and 0 for what cannot be read */
    size_t string_size; /* in bytes */
    char type[32];      /* as NumPy writes it */
    bool fortran_order;
    size_t dimensions;
    size_t rows, width; /* the first dimension, and the product of the others */
    size_t data_offset;
} fb_npy_header;

/* `head` is the start of the file, and must hold the whole header. */
fb_status fb_npy_parse_header(fb_span head, fb_npy_header *header, fb_error *error);

/* Reads the .npy file of raw->input as so many rows, in the file's order. Strings become labels. */
fb_status fb_npy_read_values(fb_raw_table *raw, size_t rows, size_t width, fb_error *error);

#endif
