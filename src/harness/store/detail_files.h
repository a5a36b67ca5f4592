/* The files of a result folder that hold the cells' details. A cell's details are written before
 * its row of runs.csv, so a cell that has a row has them too. */
#ifndef FB_HARNESS_STORE_DETAIL_FILES_H
#define FB_HARNESS_STORE_DETAIL_FILES_H

#include "data/dictionary.h"
#include "harness/store/journal.h"
#include "studies/details.h"

#define FB_CONFUSION_FILE "confusion.csv"

/* Of the `wanted` kinds, as bits, those that have a file for each cell and lack this cell's. */
unsigned fb_details_lacking(const char *folder, const char *cell_id, unsigned wanted);

/* Writes the files of the details that are not empty, and appends to confusion.csv. */
fb_status fb_details_write(const fb_journal *journal, const char *cell_id,
                           const fb_details *details, fb_error *error);

/* Removes what an earlier attempt at the cell may have left in files of its own. */
void fb_details_remove(const char *folder, const char *cell_id);

/* A folder, and the cells whose details are to be taken from it. */
typedef struct {
    const char *folder;
    fb_dictionary cells;
} fb_detail_source;

/* Makes confusion.csv anew from the sources, of which the journal's own folder may be one, and
 * copies their other details. With no confusion.csv among them, one is made only if `always`. */
fb_status fb_details_gather(const fb_journal *journal, const fb_detail_source *sources,
                            size_t count, bool always, fb_error *error);

#endif
