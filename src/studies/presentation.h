/* How a study's runs.csv is summarised and drawn. A study declares this as constant data, and
 * src/report does the rest without knowing the study.
 *
 * Rows that agree in `dataset`, `method`, `params` and every axis form a group, and differ only in
 * `round`. Each group is one row of summary.csv and one point of a curve. Only `ok` rows count,
 * and an empty field is a value that was not measured.
 *
 * Every list ends at its first entry whose first member is NULL, so leave the rest out:
 *
 *     .axes = {{"train_percent", "Training share", "%"}},
 *     .measures = {{"train_s", .gated = true}, {"accuracy", .tested = true}},
 *     .speedups = {{"train_speedup", "Training speed-up", "train_s"}},
 *     .figures = {{"splits", .panels = {{"train_percent", "accuracy"},
 *                                       {"train_percent", "train_s"},
 *                                       {"train_percent", "train_speedup"}}}},
 */
#ifndef FB_STUDIES_PRESENTATION_H
#define FB_STUDIES_PRESENTATION_H

#include "core/error.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    FB_MAX_AXES = 6,
    FB_MAX_MEASURES = 32,
    FB_MAX_SPEEDUPS = 6,
    FB_MAX_FIGURES = 6,
    FB_MAX_PANELS = 4,
    FB_MAX_PINS = 3,
    FB_MAX_BASELINES = 3
};

/* A setting that the study varies. */
typedef struct {
    /* A column of runs.csv or, where there is none, a method's parameter, such as "ranks". A
     * parameter of this name no longer tells a method's variants apart. */
    const char *column;
    const char *label;
    const char *unit; /* optional */
} fb_axis;

typedef enum {
    FB_NUMBER, /* name any unit in the label */
    FB_SECONDS,
    FB_FRACTION, /* 0 to 1 in CSV files, and per cent in figures and tables */
    FB_BYTES     /* shown in MiB */
} fb_quantity;

/* A column of runs.csv. This row is all that a new measure needs, beside its value. A table of
 * them ends with {0}. */
typedef struct {
    const char *name;
    const char *label; /* NULL leaves it out of the report */
    fb_quantity quantity;
    enum {
        FB_LAST_VALUE,    /* as the last call left it */
        FB_MEDIAN,        /* over the repeats, such as a kernel time or a rate */
        FB_MEDIAN_AND_SD, /* the same, with the standard deviation in a column NAME_sd */
        FB_WORDS          /* the outcome's text; a study has at most one such column */
    } kind;
} fb_column;

/* A column that is averaged over the rounds. A study lists those that get tables of their own, in
 * their order, by `column` and flags alone; fb_study_presentation fills in the rest, and adds every
 * other labelled column as minor. */
typedef struct {
    const char *column;
    const char *label;
    fb_quantity quantity;
    bool gated; /* a time that `compare` divides and --fail-slower judges */
    /* A score, of which more is better. It is tested against the baseline method's, and ranked
     * across data sets. In figures, the first score stands for the one that `measure` chooses. */
    bool tested;
    bool guarded; /* a fraction that --fail-accuracy judges */
    bool minor;   /* in summary.csv only, with no table of its own */
} fb_measure;

/* The reference's time over a row's time, paired by round. */
typedef struct {
    const char *column; /* its name in summary.csv, in panels and in claims */
    const char *label;
    const char *measure; /* the time that is divided */

    /* With no axis, the reference is the baseline method at the same place on every axis. With
     * one, it is the same method where that axis has the value `from`: "ranks" and "1", say. */
    const char *axis;
    const char *from;
    bool efficiency; /* divide by how many times `from` the axis is */

    /* Optional: why this speed-up misleads between methods of different families. Tables then mark
     * such values with it, and panels leave them out. */
    const char *caveat;
} fb_speedup;

typedef enum {
    FB_SCALE_AUTO, /* logarithmic where the values span more than a factor of 20 */
    FB_SCALE_LINEAR,
    FB_SCALE_LOG
} fb_axis_scale;

/* Keeps the groups with one value on an axis. */
typedef struct {
    const char *axis;
    const char *value; /* NULL: the largest that the data set was run with */
} fb_pin;

/* Each method variant is a curve. So is each value of an axis that varies, unless it is `x`,
 * pinned, or splits the figure; the legend then names it ("knn-mpi, ranks=4").
 *
 * When `x` is a measure, a curve joins the variants of a method that differ in its most varied
 * parameter, and a method with nothing varied is a single point. A panel with no point is left
 * out. */
typedef struct {
    const char *x; /* an axis or a measure */
    const char *y; /* a measure or a speed-up */
    fb_axis_scale x_scale, y_scale;
    fb_pin pins[FB_MAX_PINS];
} fb_panel;

/* Drawn once per data set, as plots/NAME-DATASET.svg, .png and .pdf. The keys `title` and `figure`
 * of the config's [dataset.NAME] section, if present, go into its heading. */
typedef struct {
    const char *name;
    const char *title;  /* optional: follows the data set in the heading */
    const char *split;  /* optional: an axis, each of whose values gets a figure of its own */
    bool swept;         /* drawn only where the first panel's x takes several values */
    bool name_hardware; /* the legend says what each curve ran on */
    fb_panel panels[FB_MAX_PANELS];
} fb_figure;

/* A method that speed-ups are quoted over. */
typedef struct {
    const char *method;
    const char *footnote; /* optional: stated wherever they are */
} fb_baseline;

typedef struct {
    fb_axis axes[FB_MAX_AXES];
    fb_measure measures[FB_MAX_MEASURES];
    fb_speedup speedups[FB_MAX_SPEEDUPS];
    fb_figure figures[FB_MAX_FIGURES];

    /* The baseline is the label that the config's `baseline` key gives, or else the first of these
     * that ran, or else the first method that did. */
    fb_baseline baselines[FB_MAX_BASELINES];
} fb_presentation;

/* The column of the score that `name` spells in any letter case, or for "" of the first score; ""
 * if there is none. Refuses a name that is no score of the study. */
fb_status fb_find_score(const fb_presentation *view, const char *name, const char **column,
                        fb_error *error);

/* The built-in methods, in an order that gives each the same look in every report. */
size_t fb_built_in_count(void);
const char *fb_built_in_name(size_t index);

/* Whether two built-in methods learn different things, so that a speed-up's caveat applies. */
bool fb_learners_differ(const char *method, const char *other);

#endif
