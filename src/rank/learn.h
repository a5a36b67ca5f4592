/* Learning the weights of ranking factors with a genetic algorithm (docs/ranking.md). A seed gives
 * the same weights with every method. */
#ifndef FB_RANK_LEARN_H
#define FB_RANK_LEARN_H

#include "core/trace.h"
#include "methods/method_info.h"
#include "rank/steps.h"

typedef struct {
    fb_fitness_kind fitness;
    size_t cutoff;       /* of NDCG */
    double target;       /* as a fraction */
    fb_rank_rules rules; /* its own target is worked out from that */
} fb_rank_settings;

/* The options, as bits of a card. None changes the result. */
enum { FB_RANK_THREADS, FB_RANK_KERNEL };

typedef struct {
    size_t threads;
    char kernel[32];
} fb_rank_options;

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

void fb_rank_history_free(fb_rank_history *history);

/* What a method is given. The history has room for all generations. */
typedef struct fb_rank_run {
    fb_rank_problem problem;
    fb_rank_rules rules;
    fb_rank_options options;
    fb_rank_history *history;
    fb_trace *trace;
} fb_rank_run;

/* Whether the generations so far are enough. */
static inline bool fb_rank_finished(const fb_rank_run *run)
{
    const fb_rank_history *history = run->history;
    return history->generations == run->rules.generations ||
           history->records[history->generations].best >= run->rules.target;
}

typedef struct {
    fb_method_info info;
    fb_status (*evolve)(const fb_rank_run *run, fb_error *error);
} fb_rank_method;

/* The cards of the methods, ending in NULL. The first is the plain reference. */
extern const fb_method_info *const fb_rank_methods[];

/* Refuses labels that the fitness cannot take, and factors whose scores could overflow. */
fb_status fb_rank_check_queries(const fb_queries *queries, const fb_rank_settings *settings,
                                fb_error *error);

fb_status fb_rank_learn(const fb_rank_method *method, const fb_rank_options *options,
                        const fb_queries *queries, const fb_rank_settings *settings,
                        fb_rank_history *history, fb_trace *trace, fb_error *error);

static inline double fb_rank_quality_as(fb_rank_quality quality, fb_fitness_kind kind)
{
    return kind == FB_FITNESS_NDCG ? quality.ndcg : quality.positions;
}

/* The first generation whose best weights do best on other queries, and how well. */
fb_status fb_rank_validate(const fb_rank_history *history, const fb_queries *validation,
                           const fb_rank_settings *settings, size_t *generation, double *fitness,
                           fb_error *error);

#endif
