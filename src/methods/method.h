/* A method is the name that users give to a learner on a back end. A new one is a row in
 * learners/methods.c. */
#ifndef FB_METHODS_METHOD_H
#define FB_METHODS_METHOD_H

#include "index/backend.h"
#include "methods/learner.h"
#include "methods/method_info.h"

/* How far a method's results must agree with those of the others that have its learner. */
typedef enum {
    FB_AGREES_EXACTLY,   /* forest, neighbours and predictions, bit for bit */
    FB_AGREES_IN_FOREST, /* the forest, bit for bit; ties may relabel rows */
    FB_AGREES_IN_COSTS,  /* the costs, within rounding */
    FB_APPROXIMATE
} fb_agreement;

struct fb_method {
    fb_method_info info;
    fb_agreement agreement;
    const fb_learner *learner; /* unless its parameters choose another */
    const fb_backend *backend;

    /* Optional, for an algorithm as published: its own training in place of the learner's, and the
     * kernel that it always runs. */
    fb_status (*fit)(fb_trained *trained, fb_context *context, fb_error *error);
    const char *kernel;
};

extern const fb_method fb_methods[];
extern const size_t fb_method_count;
fb_method_list fb_method_at;

/* Refuses an unknown name, with the nearest valid spelling. */
fb_status fb_method_find(const char *name, const fb_method **method, fb_error *error);

/* Sets one parameter. Refuses a name that the method does not take, with the nearest that it does.
 */
fb_status fb_method_set(const fb_method *method, fb_params *params, const char *name,
                        const char *value, fb_error *error);

const fb_learner *fb_method_learner(const fb_method *method, const fb_params *params);

/* The `check` of every fb_method. */
fb_status fb_method_check(const fb_method_info *info, const fb_params *params, fb_error *error);

fb_index_options fb_method_index_options(const fb_method *method, const fb_params *params);

/* The one-time start of what the method runs on, on every rank, to be called outside any timed
 * span. FB_UNAVAILABLE, with the reason, if it cannot run here. */
fb_status fb_method_start(const fb_method *method, fb_context *context, fb_error *error);

#endif
