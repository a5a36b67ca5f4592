/* The cells of a plan: their order, their shards and their names. */
#ifndef FB_HARNESS_PLAN_CELLS_H
#define FB_HARNESS_PLAN_CELLS_H

#include "harness/plan/planned.h"
#include "studies/digest.h"

/* The last step of fb_plan_make. */
fb_status fb_plan_list_cells(fb_plan *plan, fb_error *error);

/* The details that the cell is to leave, as in fb_points. */
unsigned fb_plan_details(const fb_plan *plan, const fb_planned_cell *cell);

/* What a study gets for the cell, but for the parts and the group. */
fb_cell fb_plan_cell(const fb_plan *plan, const fb_planned_cell *cell);

enum { FB_PLACE_SIZE = 256 };

/* The cell's place, such as "train_percent=10 round=2". */
void fb_plan_place(const fb_plan *plan, const fb_planned_cell *cell, char place[FB_PLACE_SIZE]);

/* Names of a cell's content, which are the same on every machine and under any labels. */
typedef struct {
    char trial[FB_DIGEST_SIZE], work[FB_DIGEST_SIZE];
} fb_content_keys;

fb_content_keys fb_plan_keys(const fb_plan *plan, const fb_planned_cell *cell,
                             const char *data_checksum);

#endif
