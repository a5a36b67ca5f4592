/* Running a plan into a result folder. */
#ifndef FB_HARNESS_RUN_RUNNER_H
#define FB_HARNESS_RUN_RUNNER_H

#include "harness/run/agreement.h"
#include "harness/run/estimate.h"
#include "harness/run/rows.h"
#include "harness/store/journal.h"

typedef struct {
    const fb_planned_cell *cell;
    size_t done, total;  /* cells; `done` counts those of earlier runs too */
    double seconds_left; /* NaN if not known */
    /* Once the cell has ended: */
    fb_cell_status verdict;
    const char *reason;
    double seconds;
} fb_progress;

/* The runner prints nothing; it tells this. */
typedef struct {
    void *context;
    void (*note)(void *context, const char *message);
    void (*starting)(void *context, const fb_progress *progress);
    void (*ended)(void *context, const fb_progress *progress);
} fb_observer;

/* Starts as {.plan = plan, .observer = observer}. Close it even after a failure. */
typedef struct {
    const fb_plan *plan;
    fb_observer observer;
    fb_journal journal; /* keeps the folder locked */
    size_t *rows;       /* per cell, its row in the journal */

    fb_table manifest;
    fb_shared_input *data; /* per data set */
    fb_pace *paces;        /* per data set and variant */
    double *too_large;     /* likewise: the least size that timed out */
    fb_trials trials;
    fb_pool pool;
    fb_arena arena;
} fb_runner;

/* Loads and checks all the data, and then takes the folder. One that holds results of other data,
 * parameters, hardware or code is refused, or with `may_move` left for FOLDER-2, FOLDER-3, ... */
fb_status fb_runner_open(fb_runner *runner, const char *folder, bool may_move, fb_error *error);

/* Runs the cells that the folder lacks. A cell's failure is its row's, and not this call's. */
fb_status fb_runner_run(fb_runner *runner, fb_error *error);

void fb_runner_close(fb_runner *runner);

/* For the runner's own files: tells the observer, and loads one data set. */
void fb_runner_note(const fb_runner *runner, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
fb_status fb_runner_load(fb_runner *runner, size_t input, fb_error *error);

#endif
