/* Writers. Files are written atomically, and every value reads back with the same bits. */
#ifndef FB_DATA_WRITE_WRITE_H
#define FB_DATA_WRITE_WRITE_H

#include "data/dataset.h"

#include <stdbool.h>

#define FB_WRITABLE_FORMATS "csv|tsv|libsvm|libopf|libopf-text|npy|fvecs|ivecs|bvecs"

/* `format` is one of the above, or NULL to go by the path's extension. A value that the format
 * cannot hold is refused. The vecs formats leave the labels to fb_labels_write. */
fb_status fb_dataset_write(const fb_dataset *dataset, const char *path, const char *format,
                           fb_error *error);

/* Refuses at once what fb_dataset_write would refuse as a format. */
fb_status fb_check_writable(const char *path, const char *format, fb_error *error);

/* Whether the format cannot spell these labels, and so writes class number c as c + 1. */
bool fb_format_renumbers(const fb_dataset *dataset, const char *format);

/* The format that a path's extension stands for, or NULL. */
const char *fb_format_of_path(const char *path);

/* One class name to a line, as the `labels` setting reads them. */
fb_status fb_labels_write(const fb_dataset *dataset, const char *path, fb_error *error);

/* A row-major array, as csv, tsv, npy, or ivecs (integers) or fvecs (floats). */
fb_status fb_write_int32(const int32_t *values, size_t rows, size_t columns, const char *path,
                         const char *format, fb_error *error);
fb_status fb_write_float32(const float *values, size_t rows, size_t columns, const char *path,
                           const char *format, fb_error *error);
fb_status fb_write_float64_npy(const double *values, size_t rows, size_t columns, const char *path,
                               fb_error *error);

#endif
