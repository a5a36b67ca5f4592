/* Delimited text, for CSV and ARFF: what a cell means, and storing it by its column. */
#ifndef FB_DATA_FORMATS_TEXT_CELLS_H
#define FB_DATA_FORMATS_TEXT_CELLS_H

#include "core/csv.h"
#include "data/formats/formats.h"

typedef struct {
    fb_csv_syntax syntax; /* in ARFF, only '?' is a missing word */
    char mark;            /* the decimal mark */
    size_t margin;        /* empty cells before the first column */
} fb_dialect;

static inline bool fb_cell_next(fb_span *rest, const fb_dialect *dialect, fb_csv_cell *cell)
{
    return fb_csv_next(rest, &dialect->syntax, cell);
}

/* Empty, ?, NA, NaN and the like. */
bool fb_cell_is_missing(fb_span text);

bool fb_cell_to_float(fb_span text, char mark, float *value);

/* The cell without its escapes; NULL if it is empty or memory is short. Free it. */
char *fb_cell_to_name(const fb_dialect *dialect, const fb_csv_cell *cell);

fb_status fb_add_word_cell(fb_dictionary *words, const fb_dialect *dialect, const fb_csv_cell *cell,
                           int32_t *number, fb_error *error);
fb_status fb_add_label_cell(fb_raw_table *raw, const fb_dialect *dialect, const fb_csv_cell *cell,
                            fb_error *error);

/* Stores a cell of the raw table's last row. An unsettled column's first value settles its role. */
fb_status fb_store_cell(fb_raw_table *raw, const fb_dialect *dialect, const fb_csv_cell *cell,
                        size_t column, float *value, fb_error *error);

/* Adds a line as a row. */
fb_status fb_add_delimited_row(fb_raw_table *raw, const fb_dialect *dialect, fb_span line,
                               fb_error *error);

#endif
