/* The steps of the genetic algorithm for one individual, for the CPU and the GPU alike.
 *
 * A random number is a hash of (seed, generation, step, individual, draw), so it does not matter
 * who draws it, or when. Any change here changes what a seed gives. */
#ifndef FB_RANK_STEPS_H
#define FB_RANK_STEPS_H

#include "rank/problem.h"

typedef struct {
    uint64_t seed;
    uint32_t population; /* even */
    uint32_t generations, tournament;
    float mutation; /* the chance for each child */
    float min_weight, max_weight;
    uint32_t target; /* it stops at this fitness */
} fb_rank_rules;

typedef enum { FB_DRAW_WEIGHT, FB_DRAW_RIVAL, FB_DRAW_MUTATION, FB_DRAW_KINDS } fb_rank_draw_kind;

static inline FB_ANYWHERE uint64_t fb_rank_draw(const fb_rank_rules *rules, uint32_t generation,
                                                fb_rank_draw_kind kind, uint32_t individual,
                                                uint32_t number)
{
    const uint64_t stream = fb_mix(rules->seed + ((uint64_t)generation * FB_DRAW_KINDS + kind));
    return fb_mix(stream + ((uint64_t)individual << 32 | number) * FB_GOLDEN_GAMMA);
}

static inline FB_ANYWHERE uint32_t fb_rank_below(uint64_t bits, uint64_t bound)
{
    return (uint32_t)((bits >> 32) * bound >> 32);
}

static inline FB_ANYWHERE float fb_rank_bounded(const fb_rank_rules *rules, float weight)
{
    if (weight < rules->min_weight)
        return rules->min_weight;
    return weight > rules->max_weight ? rules->max_weight : weight;
}

/* For generation 0, and for a mutation. */
static inline FB_ANYWHERE float fb_rank_new_weight(const fb_rank_rules *rules, uint32_t generation,
                                                   uint32_t individual, uint32_t factor)
{
    const float fraction =
        fb_rank_fraction(fb_rank_draw(rules, generation, FB_DRAW_WEIGHT, individual, factor));
    return fb_rank_bounded(rules,
                           rules->min_weight + (rules->max_weight - rules->min_weight) * fraction);
}

/* The fittest of those drawn for a slot; of equals, the first. Fitnesses are `stride` apart. */
static inline FB_ANYWHERE uint32_t fb_rank_tournament(const fb_rank_rules *rules,
                                                      uint32_t generation, uint32_t slot,
                                                      const uint32_t *fitness, size_t stride)
{
    uint32_t winner = 0;
    for (uint32_t i = 0; i < rules->tournament; i++) {
        const uint32_t rival = fb_rank_below(
            fb_rank_draw(rules, generation, FB_DRAW_RIVAL, slot, i), rules->population);
        if (i == 0 || fitness[rival * stride] > fitness[winner * stride])
            winner = rival;
    }
    return winner;
}

typedef struct {
    uint32_t first, second;
} fb_rank_pair;

/* The places of a pair's parents among the winners, sorted by descending fitness. Every winner
 * breeds once, with one of like fitness that is far enough away to be no copy of itself. */
static inline FB_ANYWHERE fb_rank_pair fb_rank_parents(const fb_rank_rules *rules, uint32_t pair)
{
    const uint32_t reach = 64;
    const uint32_t start = pair / reach * 2 * reach, half = (rules->population - start) / 2;
    const uint32_t first = start + pair % reach;
    const fb_rank_pair parents = {first, first + (half < reach ? half : reach)};
    return parents;
}

enum { FB_RANK_CHILDREN = 3 };

/* Wright's linear crossover: (p + q) / 2, (3p - q) / 2 and (3q - p) / 2. */
static inline FB_ANYWHERE float fb_rank_cross(const fb_rank_rules *rules, uint32_t child, float p,
                                              float q)
{
    const float twice = child == 0 ? p + q : child == 1 ? 3 * p - q : 3 * q - p;
    return fb_rank_bounded(rules, twice / 2);
}

/* The best two of three children; of equals, the first. */
static inline FB_ANYWHERE fb_rank_pair fb_rank_survivors(const uint32_t *fitness)
{
    const uint32_t better = fitness[1] > fitness[0];
    fb_rank_pair kept = {better, 1 - better};
    if (fitness[2] > fitness[kept.first]) {
        kept.second = kept.first;
        kept.first = 2;
    } else if (fitness[2] > fitness[kept.second]) {
        kept.second = 2;
    }
    return kept;
}

/* The factor whose weight this child draws anew, or `factors` if it does not mutate. */
static inline FB_ANYWHERE uint32_t fb_rank_mutation(const fb_rank_rules *rules, uint32_t generation,
                                                    uint32_t slot, size_t factors)
{
    const uint64_t bits = fb_rank_draw(rules, generation, FB_DRAW_MUTATION, slot, 0);
    return fb_rank_fraction(bits) < rules->mutation ? fb_rank_below(bits << 32, factors)
                                                    : (uint32_t)factors;
}

#endif
