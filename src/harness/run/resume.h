/* Continuing in a folder that may hold earlier results. */
#ifndef FB_HARNESS_RUN_RESUME_H
#define FB_HARNESS_RUN_RESUME_H

#include "harness/plan/plan.h"
#include "harness/store/store.h"

#define FB_NOT_RUN SIZE_MAX

/* Refuses, saying what differs, a plan whose rows cannot join those of `old`. */
fb_status fb_resume_check(const fb_store *old, const fb_plan *plan, const fb_table *manifest,
                          fb_error *error);

/* The same for the rows of another folder. */
fb_status fb_resume_check_store(const fb_store *old, const fb_store *other, fb_error *error);

/* Makes `runs` from the old rows, less those that this plan tries again. rows[i] becomes the row of
 * the plan's cell i, or FB_NOT_RUN. */
fb_status fb_resume_rows(const fb_table *old, const fb_plan *plan, fb_table *runs, size_t *rows,
                         fb_error *error);

#endif
