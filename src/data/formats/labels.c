/* A text file of labels, one to a line, perhaps under a heading. */
#include "data/formats/cells.h"

#include <string.h>

static fb_status read_labels(fb_table *table, fb_error *error)
{
    const fb_dialect dialect = {.delimiter = '\n', .mark = '.'};
    for (;;) {
        fb_span line;
        fb_cell cell;
        FB_TRY(fb_table_next_line(table, '\n', &line, error));
        if (!line.begin)
            break;
        if (table->label_count > table->labels_wanted)
            return FB_FAIL(error, FB_INVALID, "there are more labels than the %zu rows",
                           table->labels_wanted);
        fb_cell_next(&line, &dialect, &cell);
        FB_TRY(fb_add_label_cell(table, &dialect, &cell, error));
    }
    /* One line too many is a heading, provided that it is no label of any row. */
    bool heading = table->label_count == table->labels_wanted + 1;
    for (size_t i = 1; heading && i < table->label_count; i++)
        heading = table->labels[i] != table->labels[0];
    if (heading)
        memmove(table->labels, table->labels + 1, --table->label_count * sizeof *table->labels);
    return FB_OK;
}

const fb_format fb_format_labels = {"labels", true, NULL, read_labels};
