/* What is learnt. A learner is written once, above the queries of index/index.h, and so runs on
 * every back end and under every metric. A new one is a file that defines an fb_learner, and a row
 * in learners/learners.c. Callers go through trained.h. */
#ifndef FB_METHODS_LEARNER_H
#define FB_METHODS_LEARNER_H

#include "index/copies.h"
#include "methods/params.h"

typedef struct fb_learner fb_learner;
typedef struct fb_method fb_method;

/* Callers ask what a learner can do, never which one it is. */
enum {
    FB_NEEDS_LABELS = 1 << 0,
    FB_FINDS_NEIGHBORS = 1 << 1,  /* `search` gives the k nearest rows, or the kNN graph */
    FB_HAS_FOREST = 1 << 2,       /* its state is an fb_forest, and its answers have costs */
    FB_NEEDS_EVALUATION = 1 << 3, /* further labelled rows, which it judges its trials by */
    FB_TAKES_UNLABELLED = 1 << 4,
    FB_CLUSTERS = 1 << 5 /* it makes the labels: cluster numbers, or -1 for noise */
};

/* Evaluation rows with their labels, or unlabelled rows with NULL. */
typedef struct {
    fb_matrix rows;
    const int32_t *labels;
} fb_extra_rows;

/* What a learner made for each of its rows. Any of them may be NULL. */
typedef struct {
    float *values;
    int32_t *labels;
    uint32_t *origins; /* its number among the rows that were given, and then the extra ones */
    float *strengths;  /* how firmly it is in its cluster, from 0 to 1 */
} fb_own_rows;

/* What the user should hear of a fit. What does not apply is 0 or empty. */
typedef struct {
    size_t k; /* as chosen */
    size_t rounds;
    size_t relabelled; /* labelled rows whose class was changed */
    char summary[160], warning[200];
} fb_fit_report;

/* A learner's result, which is only read once it is made. The rows and labels are borrowed,
 * unless they are those in `own`. */
typedef struct {
    const fb_method *method;
    const fb_learner *learner;
    fb_params params;
    fb_matrix rows;
    const int32_t *labels; /* class numbers from 0, or NULL */
    size_t classes;
    fb_index *index;
    fb_row_costs *costs; /* on that index, if the learner needs them */
    void *state;         /* its predictor's */
    fb_extra_rows extra; /* only while it is fitted */
    fb_own_rows own;
    fb_fit_report report;
    fb_copies copies; /* of the rows of an index for neighbour lists */
} fb_trained;

typedef struct {
    void *words; /* of 32 bits */
    size_t count;
} fb_word_array;

enum { FB_CODEC_ARRAYS = 6 };

/* A predictor's part of a model file. */
typedef struct {
    const char *users; /* for messages, such as "an OPF method" */
    size_t words_per_row, further_words;

    /* The rest is NULL if the rows and labels are the whole model. */
    fb_status (*allocate)(fb_trained *trained, fb_error *error);

    /* Lists the state's arrays in the file's order, and returns how many there are. */
    size_t (*list_arrays)(const fb_trained *trained, fb_word_array arrays[FB_CODEC_ARRAYS]);

    /* Refuses a state that was read from a file and would mislead. */
    fb_status (*check)(const fb_trained *trained, fb_error *error);
} fb_model_codec;

/* How a fitted learner labels new rows. Learners that share one can use each other's models. */
typedef struct {
    /* Builds the index for a state that was read from a file. */
    fb_status (*restore)(fb_trained *trained, fb_context *context, fb_error *error);

    /* The rows that decide each query's class: `width` entries a query. */
    size_t (*width)(const fb_trained *trained);
    fb_status (*search)(const fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error);
    fb_status (*decide)(const fb_trained *trained, const fb_neighbor *found, size_t count,
                        int32_t *labels, fb_context *context, fb_error *error);

    /* Weighs each class of each query, in `scores`, which start as zeros. No class outweighs the
     * one that was decided. */
    fb_status (*score)(const fb_trained *trained, fb_matrix queries, const fb_neighbor *found,
                       float *scores, fb_context *context, fb_error *error);

    /* Frees the state, if there is one. */
    void (*release)(void *state);

    fb_model_codec file;
} fb_predictor;

enum { FB_LEARNER_PARAMS = 4 };

struct fb_learner {
    const char *name, *summary;
    unsigned abilities;
    const char *params[FB_LEARNER_PARAMS]; /* those of params.c that are particular to it */

    /* Optional. Refuses parameters that their ranges cannot. */
    fb_status (*check)(const fb_params *params, fb_error *error);

    /* Builds the index (fb_trained_build_index) and the state. It is freed after a failure too. */
    fb_status (*fit)(fb_trained *trained, fb_context *context, fb_error *error);

    const fb_predictor *predictor; /* NULL if it cannot label new rows, and so has no model */
};

/* The choices of the parameters `learner` and `algorithm`. */
extern const fb_learner *const fb_learners[], *const fb_clustering_learners[];

/* False for a parameter that only other learners use. */
bool fb_learner_takes(const fb_learner *learner, const fb_params *params, const fb_option *param);

/* Refuses such a parameter unless it is at its default, and a metric that cannot serve. */
fb_status fb_learner_check(const fb_learner *learner, const fb_params *params, fb_error *error);

#endif
