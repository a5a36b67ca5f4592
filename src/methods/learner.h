/* What is learnt. A learner is written once, above the queries of index/index.h, and so runs on
 * every back end and under every metric. A new one is a file that defines an fb_learner, and a row
 * in learners/learners.c. Callers go through trained.h. */
#ifndef FB_METHODS_LEARNER_H
#define FB_METHODS_LEARNER_H

#include "index/index.h"
#include "methods/params.h"

typedef struct fb_learner fb_learner;
typedef struct fb_method fb_method;

/* Callers ask what a learner can do, never which one it is. */
enum {
    FB_NEEDS_LABELS = 1 << 0,
    FB_FINDS_NEIGHBORS = 1 << 1, /* `search` gives the k nearest rows, or the kNN graph */
    FB_HAS_FOREST = 1 << 2       /* its state is an fb_forest, and its answers have costs */
};

/* A learner's result, which is only read once it is made. The rows and labels are borrowed. */
typedef struct {
    const fb_method *method;
    const fb_learner *learner;
    fb_params params;
    fb_matrix rows;
    const int32_t *labels; /* class numbers from 0, or NULL */
    size_t classes;
    fb_index *index;
    fb_row_costs *costs; /* on that index, if the learner needs them */
    void *state;         /* the learner's own */
} fb_trained;

typedef struct {
    void *words; /* of 32 bits */
    size_t count;
} fb_word_array;

enum { FB_CODEC_ARRAYS = 6 };

/* A learner's part of a model file. Learners that share one can use each other's models. */
typedef struct {
    const char *users; /* for messages, such as "an OPF method" */
    size_t words_per_row;

    /* The rest is NULL if the rows and labels are the whole model. */
    fb_status (*allocate)(fb_trained *trained, fb_error *error);

    /* Lists the state's arrays in the file's order, and returns how many there are. */
    size_t (*list_arrays)(const fb_trained *trained, fb_word_array arrays[FB_CODEC_ARRAYS]);

    /* Refuses a state that was read from a file and would mislead. */
    fb_status (*check)(const fb_trained *trained, fb_error *error);
} fb_model_codec;

struct fb_learner {
    const char *name, *summary;
    unsigned abilities;

    /* Builds the index (fb_trained_build_index) and the state. `release` follows a failure too. */
    fb_status (*fit)(fb_trained *trained, fb_context *context, fb_error *error);

    /* Builds the index for a state that was read from a file. */
    fb_status (*restore)(fb_trained *trained, fb_context *context, fb_error *error);

    /* The rows that decide each query's class: `width` entries a query. */
    size_t (*width)(const fb_trained *trained);
    fb_status (*search)(const fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error);
    fb_status (*decide)(const fb_trained *trained, const fb_neighbor *found, size_t count,
                        int32_t *labels, fb_error *error);

    /* Optional. Frees the state, which may be NULL. */
    void (*release)(void *state);

    const fb_model_codec *file;
};

/* Ends in NULL. */
extern const fb_learner *const fb_learners[];

#endif
