/* Supervised OPF trained as its papers print it, as baselines. Both propagate labels with the
 * costs, so ties may relabel rows. */
#ifndef FB_LEARNERS_OPF_PUBLISHED_H
#define FB_LEARNERS_OPF_PUBLISHED_H

#include "methods/trained.h"

/* Prim's tree for the prototypes, then their competition over the complete graph (Papa, Falcao and
 * Suzuki, 2009). One thread and one pair at a time, as LibOPF. */
fb_status fb_opf_fit_traditionally(fb_trained *trained, fb_context *context, fb_error *error);

/* Both passes of that on the GPU (Iwashita, 2013, section 4.2). The thesis moves only training
 * there; queries here take plain float32 distances on the GPU. */
fb_status fb_opf_fit_as_published_on_gpu(fb_trained *trained, fb_context *context, fb_error *error);

#endif
