/* A text file of labels, one to a line, perhaps under a heading. */
#include "data/formats/text/cells.h"
#include "data/formats/text/lines.h"

#include <string.h>

static fb_status read_labels(fb_raw_table *raw, fb_error *error)
{
    const fb_dialect dialect = {.syntax.delimiter = '\n', .mark = '.'};
    for (;;) {
        fb_span line;
        fb_csv_cell cell;
        FB_TRY(fb_raw_table_next_line(raw, '\n', &line, error));
        if (!line.begin)
            break;
        if (raw->label_count > raw->labels_wanted)
            return FB_FAIL(error, FB_INVALID, "there are more labels than the %zu rows",
                           raw->labels_wanted);
        fb_cell_next(&line, &dialect, &cell);
        FB_TRY(fb_add_label_cell(raw, &dialect, &cell, error));
    }
    /* One line too many is a heading, provided that it is no label of any row. */
    bool heading = raw->label_count == raw->labels_wanted + 1;
    for (size_t i = 1; heading && i < raw->label_count; i++)
        heading = raw->labels[i] != raw->labels[0];
    if (heading)
        memmove(raw->labels, raw->labels + 1, --raw->label_count * sizeof *raw->labels);
    return FB_OK;
}

const fb_format fb_format_labels = {"labels", true, NULL, read_labels};
