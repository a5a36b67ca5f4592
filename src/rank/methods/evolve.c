#include "rank/methods/evolve.h"

#include "core/clock.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    float *weights;
    uint32_t *fitness;
} herd;

typedef struct {
    uint32_t fitness, slot, individual;
} winner;

typedef struct {
    const fb_rank_run *run;
    const fb_rank_judge *judge;
    size_t factors;
    herd parents, children, offspring; /* three children for every two offspring */
    winner *winners;
    uint32_t *everyone, *mutants;
    double since;
} evolution;

static float *weights_of(const evolution *work, herd group, size_t individual)
{
    return group.weights + individual * work->factors;
}

static void judge(evolution *work, herd group, const uint32_t *rows, size_t count)
{
    work->since = fb_trace_phase(&work->run->context->trace, "breed", work->since);
    work->judge->judge(work->judge, group.weights, rows, count, group.fitness);
    work->since = fb_trace_phase(&work->run->context->trace, "fitness", work->since);
}

/* Enters the group's best, if it is the best so far, and returns the group's total fitness. */
static uint64_t survey(const evolution *work, herd group, uint32_t generation)
{
    const fb_rank_history *history = work->run->history;
    uint64_t total = 0, *best = &history->records[generation].best;
    for (size_t i = 0; i < work->run->rules.population; i++) {
        total += group.fitness[i];
        if (group.fitness[i] > *best || (generation == 0 && i == 0)) {
            *best = group.fitness[i];
            memcpy(fb_rank_weights_at(history, generation), weights_of(work, group, i),
                   work->factors * sizeof(float));
        }
    }
    return total;
}

static int by_fitness(const void *left, const void *right)
{
    const winner *a = left, *b = right;
    if (a->fitness != b->fitness)
        return a->fitness > b->fitness ? -1 : 1;
    return (a->slot > b->slot) - (a->slot < b->slot);
}

static void select_parents(evolution *work, uint32_t generation)
{
    const fb_rank_rules *rules = &work->run->rules;
    for (uint32_t slot = 0; slot < rules->population; slot++) {
        const uint32_t chosen =
            fb_rank_tournament(rules, generation, slot, work->parents.fitness, 1);
        work->winners[slot] = (winner){work->parents.fitness[chosen], slot, chosen};
    }
    qsort(work->winners, rules->population, sizeof(winner), by_fitness);
    work->since = fb_trace_phase(&work->run->context->trace, "select", work->since);
}

static void keep_child(const evolution *work, size_t child, size_t slot)
{
    memcpy(weights_of(work, work->offspring, slot), weights_of(work, work->children, child),
           work->factors * sizeof(float));
    work->offspring.fitness[slot] = work->children.fitness[child];
}

static void breed_pairs(void *state, size_t pair, size_t end, int thread)
{
    (void)thread;
    const evolution *work = state;
    const fb_rank_rules rules = work->run->rules;
    for (; pair < end; pair++) {
        const fb_rank_pair places = fb_rank_parents(&rules, (uint32_t)pair);
        const float *p = weights_of(work, work->parents, work->winners[places.first].individual);
        const float *q = weights_of(work, work->parents, work->winners[places.second].individual);
        for (uint32_t child = 0; child < FB_RANK_CHILDREN; child++) {
            float *weights = weights_of(work, work->children, pair * FB_RANK_CHILDREN + child);
            for (size_t f = 0; f < work->factors; f++)
                weights[f] = fb_rank_cross(&rules, child, p[f], q[f]);
        }
    }
}

static void keep_survivors(void *state, size_t pair, size_t end, int thread)
{
    (void)thread;
    const evolution *work = state;
    for (; pair < end; pair++) {
        const size_t first = pair * FB_RANK_CHILDREN;
        const fb_rank_pair kept = fb_rank_survivors(work->children.fitness + first);
        keep_child(work, first + kept.first, 2 * pair);
        keep_child(work, first + kept.second, 2 * pair + 1);
    }
}

static void cross(evolution *work)
{
    const size_t pairs = work->run->rules.population / 2;
    const size_t grain = fb_grain(FB_RANK_CHILDREN * (work->factors + 32));
    fb_parallel_for(work->judge->threads, pairs, grain, breed_pairs, work);
    judge(work, work->children, work->everyone, pairs * FB_RANK_CHILDREN);
    fb_parallel_for(work->judge->threads, pairs, grain, keep_survivors, work);
}

static void mutate(evolution *work, uint32_t generation)
{
    const fb_rank_rules *rules = &work->run->rules;
    size_t count = 0;
    for (uint32_t slot = 0; slot < rules->population; slot++) {
        const uint32_t factor = fb_rank_mutation(rules, generation, slot, work->factors);
        if (factor == work->factors)
            continue;
        weights_of(work, work->offspring, slot)[factor] =
            fb_rank_new_weight(rules, generation, slot, factor);
        work->mutants[count++] = slot;
    }
    judge(work, work->offspring, work->mutants, count);
}

static void advance(evolution *work)
{
    fb_rank_history *history = work->run->history;
    const uint32_t generation = (uint32_t)++history->generations;
    fb_rank_record *record = &history->records[generation];
    *record = record[-1];
    memcpy(fb_rank_weights_at(history, generation), fb_rank_weights_at(history, generation - 1),
           work->factors * sizeof(float));
    select_parents(work, generation);
    cross(work);
    survey(work, work->offspring, generation);
    mutate(work, generation);
    const uint64_t total = survey(work, work->offspring, generation);
    if (total > record->total) {
        const herd replaced = work->parents;
        work->parents = work->offspring;
        work->offspring = replaced;
        record->total = total;
    }
}

static void populate(evolution *work)
{
    const fb_rank_rules *rules = &work->run->rules;
    for (uint32_t i = 0; i < rules->population / 2 * FB_RANK_CHILDREN; i++)
        work->everyone[i] = i;
    for (uint32_t i = 0; i < rules->population; i++) {
        for (uint32_t f = 0; f < work->factors; f++)
            weights_of(work, work->parents, i)[f] = fb_rank_new_weight(rules, 0, i, f);
    }
    judge(work, work->parents, work->everyone, rules->population);
    work->run->history->records[0].total = survey(work, work->parents, 0);
}

static herd make_herd(fb_arena *arena, size_t count, size_t factors)
{
    return (herd){fb_arena_alloc(arena, count, factors * sizeof(float)),
                  fb_arena_alloc(arena, count, sizeof(uint32_t))};
}

fb_status fb_rank_evolve(const fb_rank_run *run, const fb_rank_judge *judge, fb_error *error)
{
    const size_t population = run->rules.population, factors = run->problem.factors;
    const size_t children = population / 2 * FB_RANK_CHILDREN;
    fb_arena arena = {0};
    evolution work = {run,
                      judge,
                      factors,
                      .parents = make_herd(&arena, population, factors),
                      .children = make_herd(&arena, children, factors),
                      .offspring = make_herd(&arena, population, factors),
                      .winners = fb_arena_alloc(&arena, population, sizeof(winner)),
                      .everyone = fb_arena_alloc(&arena, children, sizeof(uint32_t)),
                      .mutants = fb_arena_alloc(&arena, population, sizeof(uint32_t)),
                      .since = fb_now()};
    const bool room = !arena.failed;
    if (room) {
        populate(&work);
        const double start = fb_now();
        while (!fb_rank_finished(run))
            advance(&work);
        run->history->loop_s = fb_now() - start;
    }
    fb_arena_free(&arena);
    return room ? FB_OK : FB_OUT_OF_MEMORY(error);
}
