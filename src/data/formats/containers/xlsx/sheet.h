/* A worksheet's cells as CSV. */
#ifndef FB_DATA_FORMATS_CONTAINERS_XLSX_SHEET_H
#define FB_DATA_FORMATS_CONTAINERS_XLSX_SHEET_H

#include "data/formats/containers/xlsx/part.h"

/* What the sheets of a workbook share. Starts as {0}. */
typedef struct {
    const char *path;
    size_t memory_limit;
    fb_text strings; /* the shared ones, each after a zero byte */
    size_t *string_starts;
    size_t string_count, string_capacity;
    fb_text date_styles; /* a byte for each cell style: whether it shows a number as a date */
} fb_workbook;

/* Row n of the sheet becomes line n. `csv` stays empty if no cell has a value. Adds to `uncomputed`
 * the formulas that were saved without their results. */
fb_status fb_sheet_to_csv(const fb_workbook *workbook, const char *member, fb_text *csv,
                          size_t *uncomputed, fb_error *error);

#endif
