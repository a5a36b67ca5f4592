/* The rows of a folder, found by a key. */
#ifndef FB_REPORT_COMPARE_ROW_INDEX_H
#define FB_REPORT_COMPARE_ROW_INDEX_H

#include "report/results/results.h"

typedef struct {
    const char *key;
    size_t row;
} fb_keyed_row;

typedef struct {
    fb_keyed_row *items;
    size_t count;
} fb_row_index;

/* By the value of a column, or for NULL by fb_row_names. Rows with an empty key are left out, so
 * that they match nothing. */
fb_row_index fb_index_rows(const fb_results *results, const char *column);

/* The cell's data set, method, parameters, place and round. */
const char *fb_row_names(const fb_results *results, size_t row);

/* The part of the index with this key, in the order of the rows. */
fb_row_index fb_rows_with(const fb_row_index *index, const char *key);

#endif
