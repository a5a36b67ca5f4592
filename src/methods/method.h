/* What a method provides. A new one is a file that defines an fb_method, and a row in
 * registry.c. Callers go through trained.h. */
#ifndef FB_METHODS_METHOD_H
#define FB_METHODS_METHOD_H

#include "index/index.h"
#include "learners/opf/forest.h"
#include "methods/params.h"

typedef struct fb_method fb_method;

typedef enum { FB_FAMILY_OPF, FB_FAMILY_NEIGHBORS } fb_family;

/* How far a method's results must agree with those of the others in its family. */
typedef enum {
    FB_AGREES_EXACTLY,   /* forest, neighbours and predictions, bit for bit */
    FB_AGREES_IN_FOREST, /* the forest, bit for bit; ties may relabel rows */
    FB_AGREES_IN_COSTS,  /* the costs, within rounding */
    FB_APPROXIMATE
} fb_agreement;

/* Where a call runs, and its record. Starts as {0}, or with a group. */
typedef struct {
    fb_mpi_group *group; /* NULL on a single rank */
    fb_trace trace;
} fb_context;

/* A trained method. The rows and labels are borrowed, and must outlive it. */
typedef struct {
    const fb_method *method;
    fb_params params;
    fb_matrix rows;
    const int32_t *labels; /* class numbers from 0; NULL if only neighbours are wanted */
    fb_forest forest;      /* the OPF family only */
    void *state;           /* the method's own index */
} fb_trained;

struct fb_method {
    const char *name;
    const char *summary;
    fb_family family;
    fb_agreement agreement;
    unsigned params; /* FB_PARAMS_ groups */
    bool gpu;

    /* Optional. Refuses parameters that the table's ranges cannot, such as an unknown kernel.
     * It must not touch a device. */
    fb_status (*check)(const fb_params *params, fb_error *error);

    /* Fills in the forest (OPF) or builds the index. `release` is called even if it fails. */
    fb_status (*train)(fb_trained *trained, fb_context *context, fb_error *error);

    /* OPF: one entry per query, the winning row and its max(cost, distance). A forest read from a
     * file arrives with no state.
     * Neighbours: params.k entries per query; with NULL queries, the kNN graph. */
    fb_status (*search)(fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error);

    /* Optional. Frees the state, which may be NULL. */
    void (*release)(fb_trained *trained);
};

extern const fb_method *const fb_methods[];
extern const size_t fb_method_count;

/* Refuses an unknown name, with the nearest valid spelling. */
fb_status fb_method_find(const char *name, const fb_method **method, fb_error *error);

/* Sets one parameter. Refuses a name that the method does not take, with the nearest that it does.
 */
fb_status fb_method_set(const fb_method *method, fb_params *params, const char *name,
                        const char *value, fb_error *error);

/* The one-time start of what the method runs on (CUDA), to be called outside any timed span.
 * FB_UNAVAILABLE, with the reason, if it cannot run here. */
fb_status fb_method_start(const fb_method *method, fb_error *error);

#endif
