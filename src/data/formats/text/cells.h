/* Delimited text, for CSV and ARFF: what a cell means. */
#ifndef FB_DATA_FORMATS_TEXT_CELLS_H
#define FB_DATA_FORMATS_TEXT_CELLS_H

#include "core/parse/csv.h"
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

/* Among numbers, None is missing too. */
bool fb_cell_is_missing_number(fb_span text);

/* Among words, "NA" in quotes is a word, and so is one that `not_missing` lists. */
bool fb_cell_is_missing_word(const fb_raw_table *raw, const fb_dialect *dialect,
                             const fb_csv_cell *cell);

bool fb_cell_to_float(fb_span text, char mark, float *value);

/* The cell without its escapes; NULL if it is empty or memory is short. Free it. */
char *fb_cell_to_name(const fb_dialect *dialect, const fb_csv_cell *cell);

fb_status fb_add_word_cell(fb_dictionary *words, const fb_dialect *dialect, const fb_csv_cell *cell,
                           int32_t *number, fb_error *error);
fb_status fb_add_label_cell(fb_raw_table *raw, const fb_dialect *dialect, const fb_csv_cell *cell,
                            fb_error *error);

#endif
