/* One run of the genetic algorithm: what a method is given, and the history that it leaves. */
#ifndef FB_RANK_RUN_H
#define FB_RANK_RUN_H

#include "core/context.h"
#include "rank/steps.h"

typedef struct {
    uint64_t total; /* the population's fitness, added up */
    uint64_t best;  /* the highest fitness so far */
} fb_rank_record;

/* Entry g is the state after generation g, and entry 0 that of the first population. Starts as
 * {0}; free it even after a failure. */
typedef struct {
    size_t generations; /* that ran */
    size_t factors;
    uint32_t unit; /* the fitness that stands for 1 */
    fb_rank_record *records;
    float *weights; /* of the best individual so far; of equals, the first */
    double loop_s;  /* the time of the generations alone */
} fb_rank_history;

static inline float *fb_rank_weights_at(const fb_rank_history *history, size_t generation)
{
    return history->weights + generation * history->factors;
}

/* What a method is given. The history has room for all generations. */
typedef struct fb_rank_run {
    fb_rank_problem problem;
    fb_rank_rules rules;
    const struct fb_params *params;
    fb_rank_history *history;
    fb_context *context;
} fb_rank_run;

/* Whether the generations so far are enough. */
static inline bool fb_rank_finished(const fb_rank_run *run)
{
    const fb_rank_history *history = run->history;
    return history->generations == run->rules.generations ||
           history->records[history->generations].best >= run->rules.target;
}

#endif
