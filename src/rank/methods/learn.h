/* Learning the weights of ranking factors with a genetic algorithm (docs/ranking.md). A seed gives
 * the same weights with every method. */
#ifndef FB_RANK_METHODS_LEARN_H
#define FB_RANK_METHODS_LEARN_H

#include "methods/method_info.h"
#include "rank/quality.h"
#include "rank/run.h"

typedef struct {
    fb_fitness_kind fitness;
    size_t cutoff;       /* of NDCG */
    double target;       /* as a fraction */
    fb_rank_rules rules; /* its own target is worked out from that */
} fb_rank_settings;

void fb_rank_history_free(fb_rank_history *history);

typedef struct {
    fb_method_info info;
    fb_status (*evolve)(const fb_rank_run *run, fb_error *error);
} fb_rank_method;

/* The first is the plain reference. */
fb_method_list fb_rank_methods;

/* Refuses labels that the fitness cannot take, and factors whose scores could overflow. */
fb_status fb_rank_check_queries(const fb_queries *queries, const fb_rank_settings *settings,
                                fb_error *error);

fb_status fb_rank_learn(const fb_rank_method *method, const fb_params *params,
                        const fb_queries *queries, const fb_rank_settings *settings,
                        fb_rank_history *history, fb_context *context, fb_error *error);

static inline double fb_rank_quality_as(fb_rank_quality quality, fb_fitness_kind kind)
{
    return kind == FB_FITNESS_NDCG ? quality.ndcg : quality.positions;
}

/* The first generation whose best weights do best on other queries, and how well. */
fb_status fb_rank_validate(const fb_rank_history *history, const fb_queries *validation,
                           const fb_rank_settings *settings, size_t *generation, double *fitness,
                           fb_error *error);

#endif
