/* The tables of learners. */
#include "core/memory.h"
#include "methods/learner.h"

extern const fb_learner fb_learner_supervised, fb_learner_knn;
extern const fb_learner fb_learner_semi, fb_learner_semi_anchored;
extern const fb_learner fb_learner_agglomerative, fb_learner_learn, fb_learner_prune;
extern const fb_learner fb_learner_opf_clustering, fb_learner_hdbscan, fb_learner_single;

const fb_learner *const fb_learners[] = {
    &fb_learner_supervised,    &fb_learner_knn,   &fb_learner_semi,  &fb_learner_semi_anchored,
    &fb_learner_agglomerative, &fb_learner_learn, &fb_learner_prune,
};

const fb_learner *const fb_clustering_learners[] = {
    &fb_learner_opf_clustering,
    &fb_learner_hdbscan,
    &fb_learner_single,
};

const char *fb_learner_name(size_t index)
{
    return index < FB_COUNT(fb_learners) ? fb_learners[index]->name : NULL;
}

const char *fb_clustering_name(size_t index)
{
    return index < FB_COUNT(fb_clustering_learners) ? fb_clustering_learners[index]->name : NULL;
}
