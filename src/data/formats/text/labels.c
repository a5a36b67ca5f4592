/* A text file of labels, one to a line, perhaps under a heading. */
#include "data/formats/text/cells.h"

#include <string.h>

static fb_status read_labels(fb_sheet *sheet, fb_error *error)
{
    const fb_dialect dialect = {.delimiter = '\n', .mark = '.'};
    for (;;) {
        fb_span line;
        fb_cell cell;
        FB_TRY(fb_sheet_next_line(sheet, '\n', &line, error));
        if (!line.begin)
            break;
        if (sheet->label_count > sheet->labels_wanted)
            return FB_FAIL(error, FB_INVALID, "there are more labels than the %zu rows",
                           sheet->labels_wanted);
        fb_cell_next(&line, &dialect, &cell);
        FB_TRY(fb_add_label_cell(sheet, &dialect, &cell, error));
    }
    /* One line too many is a heading, provided that it is no label of any row. */
    bool heading = sheet->label_count == sheet->labels_wanted + 1;
    for (size_t i = 1; heading && i < sheet->label_count; i++)
        heading = sheet->labels[i] != sheet->labels[0];
    if (heading)
        memmove(sheet->labels, sheet->labels + 1, --sheet->label_count * sizeof *sheet->labels);
    return FB_OK;
}

const fb_format fb_format_labels = {"labels", true, NULL, read_labels};
