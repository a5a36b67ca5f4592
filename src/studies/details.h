/* What a cell leaves in the result folder beside its row of runs.csv. */
#ifndef FB_STUDIES_DETAILS_H
#define FB_STUDIES_DETAILS_H

#include "core/text.h"

typedef enum {
    FB_DETAIL_CONFUSION,   /* lines of confusion.csv, less the cell's id */
    FB_DETAIL_PREDICTIONS, /* predictions/CELL_ID.csv */
    FB_DETAIL_MAP,         /* maps/CELL_ID.png, of the first round only */
    FB_DETAIL_KINDS
} fb_detail_kind;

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
