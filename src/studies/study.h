/* What a kind of experiment provides. A new one is a file that defines an fb_study, and a row in
 * registry.c (docs/architecture.md).
 *
 * The harness runs every data set x round x point x variant; one such combination is a cell, and
 * the cells that differ only in their variant are a trial. It knows nothing else about the work.
 * Planning and loading happen in the driver, which must never start CUDA or MPI; cells run in
 * worker processes, so whatever reaches a cell is plain data. */
#ifndef FB_STUDIES_STUDY_H
#define FB_STUDIES_STUDY_H

#include "core/context.h"
#include "methods/method_info.h"
#include "studies/details.h"
#include "studies/presentation.h"
#include "studies/settings.h"

enum { FB_POINT_AXES = 4, FB_STUDY_COLUMNS = 32, FB_SHARED_INPUT_PARTS = 24 };

/* ---- Planning ---- */

/* A method with one value for each of its parameters. */
typedef struct {
    char algorithm[64];
    char params[3072];     /* for the `params` column, such as "k=3 ranks=2" */
    char shaping[3072];    /* the part of it that can change the result, such as "k=3" */
    bool gpu;              /* GPU and CPU variants get separate workers */
    bool threaded;         /* it uses the worker's threads, if only to feed a GPU */
    fb_params values;      /* `ranks`, `hostfile` and `mpirun_args` say how the worker is started */
    char candidates[2048]; /* if not empty, each cell chooses among these (classify/choose.h) */
    char own[2048];        /* whatever else the study wants to pass to its cells */
} fb_variant;

typedef struct {
    fb_variant *items;
    size_t count, capacity;
} fb_variants;

fb_status fb_variants_add(fb_variants *variants, const fb_variant *variant, fb_error *error);

/* Appends to a list that blanks separate, such as `params`. What does not fit is left out. */
void fb_add_word(char *list, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds NAME=VALUE to `params`, in quotes if need be. One that `shapes` goes into `shaping` too. */
void fb_variant_add_param(fb_variant *variant, const char *name, const char *value, bool shapes);

/* One value on each of the study's axes. */
typedef struct {
    double axes[FB_POINT_AXES]; /* NaN is left empty */
    double size; /* after a timeout, the variant's cells of a greater size are skipped */
} fb_point;

typedef struct {
    fb_point *items;
    size_t count, capacity;
    size_t folds;     /* if set, each round of the config becomes this many rounds */
    unsigned details; /* bit i: the cells leave the fb_detail_kind i */
} fb_points;

/* Add the points from small to large. */
fb_status fb_points_add(fb_points *points, fb_point point, fb_error *error);

/* A [dataset.NAME] section. */
typedef struct {
    fb_section experiment; /* [experiment], with the keys that this section overrides */
    fb_section section;    /* its other keys */
    const char *folder;    /* of the config, for relative paths */
    uint64_t seed;
    const char *const *shared_keys; /* all that it may override, for suggestions; ends in NULL */
    unsigned metrics; /* bit i: a method runs on it under the fb_metric_id i; 0 until planned */
} fb_source;

/* ---- Loading ---- */

/* A loaded data set on its way into the memory that the workers share. */
typedef struct fb_shared_input fb_shared_input;

/* Copies the next part. The parts make up the data's checksum, so they must be the same on every
 * machine (no pointers, paths or padding), and hold every setting that shapes the work other than
 * the point, the round, the seed and the variant. */
fb_status fb_shared_input_add(fb_shared_input *shared, const void *bytes, size_t size,
                              fb_error *error);

/* The same, outside the checksum: for what follows from the other parts, or is local. */
fb_status fb_shared_input_attach(fb_shared_input *shared, const void *bytes, size_t size,
                                 fb_error *error);

/* A fact for the manifest, such as "rows". One named "caveat" is a sentence that the report puts
 * under the data set's tables and figures. */
void fb_shared_input_note(fb_shared_input *shared, const char *fact, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* ---- Running ---- */

typedef struct {
    const void *bytes; /* read-only and page-aligned */
    size_t size;
} fb_part;

typedef struct {
    fb_variant variant;
    fb_point point;
    uint64_t round; /* from 1 */
    uint64_t seed;
    unsigned details;                     /* those that are wanted, as in fb_points */
    fb_part parts[FB_SHARED_INPUT_PARTS]; /* in the order in which they were added */
    bool same_trial;     /* the last `prepare` in this worker was for this trial, and succeeded */
    fb_context *context; /* the worker's; it lasts from cell to cell */
} fb_cell;

/* Every core, for preparing and checking a cell. */
fb_threads fb_cell_untimed_threads(const fb_cell *cell);

typedef struct {
    double values[FB_STUDY_COLUMNS]; /* by the study's table; NaN, as they start, is left empty */
    char words[256];
    char kernel_path[200];
    char device[128]; /* only if it is not this machine's CPU or GPU, as `gpu` has it */
    char phases[768];
    size_t gpu_bytes;
    char digest[33]; /* of an exact result; compared between folders */
    char checks[400];
    char wrong[400]; /* why the result is wrong, if it is */
} fb_outcome;

/* Records a call's kernel path, GPU memory and phases, the last as "STEP.PHASE". */
void fb_outcome_trace(fb_outcome *outcome, const char *step, const fb_trace *trace);

/* All cells of a trial that state a `name` (one word) must state the same digest, or a number that
 * is the same within rounding. */
void fb_outcome_agree(fb_outcome *outcome, const char *name, const char *digest);
void fb_outcome_agree_roughly(fb_outcome *outcome, const char *name, double value);

/* Fills memory, which may be NULL, with bits that are NaN as numbers and out of range as rows. */
void fb_poison(void *bytes, size_t size);

#define FB_REFERENCE_MARK "reference"

/* Marks a plain reference implementation, which is believed when methods disagree. */
void fb_outcome_reference(fb_outcome *outcome);

/* Fails a check. The first reason is kept. */
void fb_outcome_wrong(fb_outcome *outcome, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

typedef struct fb_study {
    const char *name;
    const char *summary;
    const fb_option *keys;           /* its own, in [experiment]; a data set may override them */
    const char *axes[FB_POINT_AXES]; /* column names; the unused ones are NULL */
    const fb_column *columns;        /* what a cell measures */
    const fb_presentation *presentation;
    fb_method_list *methods; /* NULL if they are fb_methods */

    /* In the driver. Messages start with the origin of the setting at fault. */

    /* The variants of one entry of `methods`. Without a [method.LABEL], `section` is empty. */
    fb_status (*variants)(const fb_section *section, fb_variants *variants, fb_error *error);

    /* Optional. The setting that a data set gives to a method whose section lacks the parameter;
     * false if there is none. The section holds those of the parameters before it in the table. */
    bool (*method_default)(const fb_source *source, const fb_section *method,
                           const fb_option *param, fb_setting *setting);

    /* Checks the data set's keys and lists its points, without reading any data. */
    fb_status (*points)(const fb_source *source, fb_points *points, fb_error *error);

    /* Optional. Fails, saying how to get it, if a file is missing. */
    fb_status (*locate)(const fb_source *source, fb_error *error);

    fb_status (*load)(const fb_source *source, fb_shared_input *shared, fb_error *error);

    /* In a worker. FB_UNAVAILABLE makes the cell `skipped`, and any other failure `failed`.
     * `state` is state_size bytes that start as zeros and last until the worker gets another
     * data set, so that buffers can be reused. */
    size_t state_size;

    /* Optional. The one-time start of what the variant runs on; timed as startup_s. */
    fb_status (*start)(const fb_variant *variant, fb_context *context, fb_error *error);

    /* Makes the cell's input, such as a split; timed as prepare_s. */
    fb_status (*prepare)(void *state, const fb_cell *cell, fb_error *error);

    /* Overwrites, with fb_poison, all that holds an answer, so that no run can pass on the last
     * one's. Called before each run, and before each `discard`. */
    void (*poison)(void *state);

    /* Does the work once, and times it. Called again for each warm-up and repeat. */
    fb_status (*measure)(void *state, const fb_cell *cell, fb_outcome *outcome, fb_error *error);

    /* Scores and verifies the last result; timed as check_s. */
    fb_status (*check)(void *state, const fb_cell *cell, fb_outcome *outcome, fb_error *error);

    /* Optional. Writes the details that the cell asks for, once its result has passed the check. */
    fb_status (*describe)(void *state, const fb_cell *cell, fb_details *details, fb_error *error);

    /* Optional. Frees what `measure` made. Called before each repeat and after each cell. */
    void (*discard)(void *state);

    /* Frees the rest. It may be called on a state that is still all zeros. */
    void (*release)(void *state);

    /* Optional, in the driver. Writes the cell's input into `folder`, for other tools. The state
     * is all zeros, and is released afterwards. */
    fb_status (*export)(void *state, const fb_cell *cell, const char *folder, const char *format,
                        fb_error *error);
} fb_study;

extern const fb_study *const fb_studies[];
extern const size_t fb_study_count;

/* The study's presentation, with the list of measures completed from its columns. */
fb_presentation fb_study_presentation(const fb_study *study);

/* Refuses an unknown name, with the nearest valid spelling. */
fb_status fb_study_find(const char *name, const fb_study **study, fb_error *error);

#endif
