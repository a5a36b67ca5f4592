/* Continuing in a folder that may hold earlier results. */
#ifndef FB_HARNESS_RUN_RESUME_H
#define FB_HARNESS_RUN_RESUME_H

#include "harness/plan/plan.h"
#include "harness/store/detail_files.h"

#define FB_NOT_RUN SIZE_MAX

/* Refuses, saying what differs, a plan whose rows cannot join those of `old`. */
fb_status fb_resume_check(const fb_store *old, const fb_plan *plan, const fb_table *manifest,
                          fb_error *error);

/* Adds to `variants`, which starts as {0}, those that have measured rows in `runs`. */
fb_status fb_add_measured_variants(fb_table *variants, const fb_table *runs, fb_error *error);

/* As fb_resume_check, for other results that have this manifest and these variants. */
fb_status fb_resume_check_variants(const fb_store *old, const fb_table *manifest,
                                   const fb_table *variants, fb_error *error);

/* Makes `runs` from the old rows, less those that this plan tries again. rows[i] becomes the row of
 * the plan's cell i, or FB_NOT_RUN. */
fb_status fb_resume_rows(const fb_table *old, const fb_plan *plan, fb_table *runs, size_t *rows,
                         fb_error *error);

/* Leaves in confusion.csv only the cells that have a result in the journal. */
fb_status fb_resume_details(const fb_journal *journal, const fb_plan *plan, fb_error *error);

#endif
