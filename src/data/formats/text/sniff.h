/* Works out how a CSV file is laid out from its first records. What they leave open is refused. */
#ifndef FB_DATA_FORMATS_TEXT_SNIFF_H
#define FB_DATA_FORMATS_TEXT_SNIFF_H

#include "data/formats/text/cells.h"

typedef struct {
    fb_span text;
    size_t line;
} fb_record;

typedef struct {
    fb_dialect dialect;
    size_t width;
    size_t first;      /* the first record of the table; those before it are a title */
    bool header;       /* whether that record names the columns */
    bool row_names;    /* the header is a cell short, as R writes it */
    bool mark_unknown; /* no number so far has had a decimal mark */
} fb_csv_layout;

/* The cells of the raw table's records, row-major. */
typedef struct {
    const fb_csv_cell *cells;
    size_t rows, width;
} fb_cell_grid;

/* layout->dialect.delimiter is the one that the file declares, or 0. There is a record at least. */
fb_status fb_sniff_csv(fb_raw_table *raw, const fb_record *records, size_t count,
                       fb_csv_layout *layout, fb_error *error);

/* Sets the decimal mark from the cells below the header. */
fb_status fb_sniff_mark(const fb_raw_table *raw, fb_cell_grid grid, fb_csv_layout *layout,
                        fb_error *error);

/* Where layout->mark_unknown, learns the mark from a later record that has one. */
fb_status fb_sniff_late_mark(const fb_raw_table *raw, fb_span record, fb_csv_layout *layout,
                             fb_error *error);

/* Whether the grid's first row is a header. */
fb_status fb_sniff_header(fb_raw_table *raw, fb_cell_grid grid, bool *header, fb_error *error);

/* A line that starts with "# ", or with '#' and is too short to be a row. The width may be 0,
 * for not yet known. */
bool fb_is_csv_comment(fb_span line, const fb_csv_layout *layout);

/* Whether a comment could be a row. Above the table, it could as well name the columns. */
bool fb_resembles_row(fb_span comment, const fb_csv_layout *layout, bool within_table);

#endif
