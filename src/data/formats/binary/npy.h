/* The header of a NumPy .npy file. */
#ifndef FB_DATA_FORMATS_BINARY_NPY_H
#define FB_DATA_FORMATS_BINARY_NPY_H

#include "data/formats/array.h"

typedef struct {
    fb_element element;
    bool fortran_order;
    size_t dimensions;
    size_t rows, width; /* the first dimension, and the product of the others */
    size_t data_offset;
} fb_npy_header;

/* `head` is the start of the file, and must hold the whole header. */
fb_status fb_npy_parse_header(fb_span head, fb_npy_header *header, fb_error *error);

#endif
