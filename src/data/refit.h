/* Fits the imputed values and the lists of categories again, on the training rows of a split.
 *
 * The reader fits them on the whole file. It also leaves a mark for each value, which is all that
 * is needed to undo that. */
#ifndef FB_DATA_REFIT_H
#define FB_DATA_REFIT_H

#include "data/dataset.h"

/* The bits of a mark. The last three describe the feature, and so are the same in every row. */
enum {
    FB_MARK_MISSING = 1,  /* the file has no value in this cell */
    FB_MARK_CHOSEN = 2,   /* the feature is the row's category, or the one that was filled in */
    FB_MARK_CATEGORY = 4, /* the feature is one of a column's categories */
    FB_MARK_FURTHER = 8,  /* and is not the column's first */
    FB_MARK_DECLARED = 16 /* the file lists the category, so it stays even if no row has it */
};

/* A copy of some rows of a data set. */
typedef struct {
    fb_dataset *copy;
    const uint8_t *marks;    /* the data set's; may be NULL */
    const uint32_t *numbers; /* of the rows in the data set; NULL for the first ones */
} fb_marked_rows;

/* Fills the gaps of both copies from the training rows alone, and removes from both the categories
 * that no training row has. Does nothing if the training rows have no marks. */
fb_status fb_refit(fb_marked_rows training, fb_marked_rows test, fb_error *error);

#endif
