/* Supervised OPF: the minimum spanning tree, then costs propagated along it (Iwashita, 2013,
 * section 4.1). The thesis propagates from one prototype at a time, which overwrites lower costs;
 * here all start at once. */
#ifndef FB_LEARNERS_OPF_SUPERVISED_H
#define FB_LEARNERS_OPF_SUPERVISED_H

#include "learners/opf/forest.h"
#include "methods/trained.h"

extern const fb_learner fb_learner_supervised;
extern const fb_predictor fb_opf_predictor;

/* NULL unless the learner has one. */
static inline fb_forest *fb_trained_forest(const fb_trained *trained)
{
    return fb_trained_can(trained, FB_HAS_FOREST) ? trained->state : NULL;
}

/* The third is the first two: the index and the tree, which need no labels, and then the rest. */
fb_status fb_opf_span(fb_trained *trained, fb_context *context, fb_error *error);
fb_status fb_opf_propagate(fb_trained *trained, fb_context *context, fb_error *error);
fb_status fb_opf_fit(fb_trained *trained, fb_context *context, fb_error *error);

/* The steps around the finding of edges and costs, for other ways to train. The first builds the
 * index and an empty forest. The second makes a forest ready to predict, and to be saved. */
fb_status fb_opf_begin(fb_trained *trained, bool distinct, fb_context *context, fb_error *error);
fb_status fb_opf_finish(fb_trained *trained, fb_context *context, fb_error *error);

#endif
