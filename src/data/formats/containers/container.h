/* A file of named arrays, such as a MATLAB, HDF5 or npz file. Its reader lists the arrays, and
 * fb_read_container (read.h) finds the rows and the labels among them. */
#ifndef FB_DATA_FORMATS_CONTAINERS_CONTAINER_H
#define FB_DATA_FORMATS_CONTAINERS_CONTAINER_H

#include "data/formats/array.h"

typedef enum { FB_ARRAY_DENSE, FB_ARRAY_SPARSE, FB_ARRAY_WORDS } fb_array_kind;

typedef struct {
    char name[FB_DATA_WORD_SIZE];
    fb_array_kind kind;
    size_t height, width; /* a vector is one column; further dimensions are part of the width */
    size_t bands;         /* nonzero if it is a scene of height x width pixels */
    bool images;          /* it had further dimensions, so its last column is no label */
    bool by_columns;      /* the order of its values in the file */
} fb_array;

typedef struct fb_container fb_container;
struct fb_container {
    fb_array *arrays;
    size_t count, capacity;
    bool label_last; /* a matrix without labels beside it has them in its last column */
    const void *file;
    /* Gives `raw` the values in the file's order, as so many rows; or words, as its labels. */
    fb_status (*read)(const fb_container *container, const fb_array *array, fb_raw_table *raw,
                      size_t rows, size_t width, fb_error *error);
};

/* Free container->arrays in the end. */
fb_status fb_container_add(fb_container *container, const char *name, fb_array array,
                           fb_error *error);

/* A size that passes every limit if the product overflows. */
size_t fb_extent_product(size_t a, size_t b);

static inline size_t fb_array_rows(const fb_array *array)
{
    return array->bands ? fb_extent_product(array->height, array->width) : array->height;
}

#endif
