/* What a cell leaves in the result folder beside its row of runs.csv. */
#ifndef FB_STUDIES_DETAILS_H
#define FB_STUDIES_DETAILS_H

#include "core/random.h"
#include "core/text.h"

typedef enum {
    FB_DETAIL_CONFUSION,   /* lines of confusion.csv, less the cell's id */
    FB_DETAIL_PREDICTIONS, /* predictions/CELL_ID.csv */
    FB_DETAIL_MAP,         /* maps/CELL_ID.png, of the first round only */
    FB_DETAIL_POINTS,      /* points/CELL_ID.csv, of the first round, if there are two features */
    FB_DETAIL_KINDS
} fb_detail_kind;

/* A scatter plot shows no more rows than this. */
enum { FB_MOST_POINTS = 20000 };

/* The row behind one of its points. They are spread over the file, but not at even steps, which
 * could pass over a class whose rows take turns with the others. */
static inline size_t fb_point_row(size_t point, size_t rows)
{
    if (rows <= FB_MOST_POINTS)
        return point;
    return point * rows / FB_MOST_POINTS + fb_seed_for(point, 0) % (rows / FB_MOST_POINTS);
}

/* Starts as {0}. An empty text is a detail that the cell does not have. */
typedef struct {
    fb_text of[FB_DETAIL_KINDS];
} fb_details;

static inline void fb_details_free(fb_details *details)
{
    for (size_t kind = 0; kind < FB_DETAIL_KINDS; kind++)
        fb_text_free(&details->of[kind]);
}

#endif
