/* The rows of runs.csv. docs/results.md lists the columns. */
#ifndef FB_HARNESS_RUN_ROWS_H
#define FB_HARNESS_RUN_ROWS_H

#include "harness/plan/cells.h"
#include "harness/store/table.h"
#include "harness/workers/pool.h"

enum { FB_CELL_STATUS_COUNT = FB_CELL_WRONG + 1 };

/* As the `status` column spells them. */
extern const char *const fb_cell_status_names[FB_CELL_STATUS_COUNT];

/* An unknown status counts as failed. */
fb_cell_status fb_row_status(const fb_table *runs, size_t row);

/* Whether time went into the row that a new attempt would waste: ok, wrong or timeout. */
bool fb_row_is_measured(const fb_table *runs, size_t row);

/* Whether the method gave an answer: ok or wrong. */
bool fb_row_has_result(const fb_table *runs, size_t row);

/* Whether two rows have the same text in a column. */
bool fb_rows_match(const fb_table *a, size_t a_row, const fb_table *b, size_t b_row,
                   const char *column);

/* Whether a further run of a cell is ok, and has the scores that its row has. */
bool fb_row_scores_match(const fb_table *runs, size_t row, const fb_study *study,
                         const fb_result *result);

/* An empty table with the study's columns. */
fb_status fb_runs_init(fb_table *runs, const fb_study *study, fb_error *error);

/* Appends the row of a cell that ran on the CPU or GPU named `device`. */
fb_status fb_runs_add(fb_table *runs, const fb_plan *plan, const fb_planned_cell *cell,
                      const fb_shared_input *data, const char *device, const fb_result *result,
                      fb_error *error);

#endif
