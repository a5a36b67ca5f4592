/* rank-cuda-fast: the generations of src/rank/methods/evolve.c, wholly on the GPU.
 *
 * The GPU decides on replacement and on stopping. The host only queues generations, and looks in
 * now and then; those queued after the end judge nobody and record nothing. */
#include "cuda/rank/fitness.cuh"
#include "cuda/runtime/primitives.cuh"

namespace fb
{
namespace
{

constexpr uint32_t GENERATIONS_PER_LOOK = 16, NOT_MUTATED = UINT32_MAX;

struct Progress {
    unsigned long long total, best; /* of the generation under way; `best` is a key */
    uint32_t to_judge, mutant_count;
    uint32_t parents; /* which of the two herds; the other gets the offspring */
    uint32_t generations;
    bool finished;
};

/* All in GPU memory. A key's index counts the children, and then the offspring. */
struct State {
    fb_rank_rules rules;
    uint32_t factors, child_count;
    uint64_t divisor;
    TiledHerd herds[2], children, mutants;
    uint32_t *fitness[2];
    uint32_t *mutant_of;
    unsigned long long *child_credits, *mutant_credits;
    Progress *progress;
    fb_rank_record *records;
    float *best_weights;

    __device__ TiledHerd herd(bool offspring) const
    {
        return progress->parents != offspring ? herds[1] : herds[0];
    }
    __device__ uint32_t *fitness_of(bool offspring) const
    {
        return progress->parents != offspring ? fitness[1] : fitness[0];
    }
};

/* The first population is born as offspring that have all mutated. */
void populate_state(State state)
{
    for_each(state.rules.population, [=] __device__(size_t slot) {
        for (uint32_t f = 0; f < state.factors; f++)
            state.herd(true).at(slot, f) = state.mutants.at(slot, f) =
                fb_rank_new_weight(&state.rules, 0, slot, f);
        state.mutant_of[slot] = slot;
        state.progress->mutant_count = state.rules.population;
    });
}

void choose_winners(State state, uint32_t generation, uint32_t *keys, uint32_t *winners)
{
    for_each(state.rules.population, [=] __device__(size_t slot) {
        const uint32_t *fitness = state.fitness_of(false);
        winners[slot] = fb_rank_tournament(&state.rules, generation, slot, fitness, 1);
        keys[slot] = ~fitness[winners[slot]];
    });
}

void cross_sorted(State state, const uint32_t *sorted)
{
    const size_t pairs = state.rules.population / 2;
    for_each(pairs * state.factors, [=] __device__(size_t i) {
        const uint32_t pair = i % pairs, f = i / pairs;
        const fb_rank_pair places = fb_rank_parents(&state.rules, pair);
        const float p = state.herd(false).at(sorted[places.first], f);
        const float q = state.herd(false).at(sorted[places.second], f);
        for (uint32_t child = 0; child < FB_RANK_CHILDREN; child++)
            state.children.at(pair * FB_RANK_CHILDREN + child, f) =
                fb_rank_cross(&state.rules, child, p, q);
    });
}

/* Most keys lose, and need no atomic. */
__device__ void offer_best(Progress *progress, uint32_t fitness, uint32_t index)
{
    if (best_key(fitness, index) > progress->best)
        atomicMax(&progress->best, best_key(fitness, index));
}

/* Mutants are also packed together, so that only they are judged again. */
void keep_and_mutate(State state, uint32_t generation)
{
    for_each(state.rules.population, [=] __device__(size_t slot) {
        if (state.progress->finished)
            return;
        const uint32_t first = slot / 2 * FB_RANK_CHILDREN;
        uint32_t fitness[FB_RANK_CHILDREN];
        for (uint32_t child = 0; child < FB_RANK_CHILDREN; child++)
            fitness[child] = state.child_credits[first + child] / state.divisor;
        const fb_rank_pair kept = fb_rank_survivors(fitness);
        const uint32_t child = slot % 2 ? kept.second : kept.first;
        state.fitness_of(true)[slot] = fitness[child];
        offer_best(state.progress, fitness[child], first + child);

        const uint32_t factor = fb_rank_mutation(&state.rules, generation, slot, state.factors);
        const uint32_t mutant = state.mutant_of[slot] =
            factor < state.factors ? atomicAdd(&state.progress->mutant_count, 1) : NOT_MUTATED;
        const float fresh = fb_rank_new_weight(&state.rules, generation, slot, factor);
        const TiledHerd offspring = state.herd(true);
#pragma unroll 8
        for (uint32_t f = 0; f < state.factors; f++) {
            const float weight = f == factor ? fresh : __ldg(&state.children.at(first + child, f));
            offspring.at(slot, f) = weight;
            if (mutant != NOT_MUTATED)
                state.mutants.at(mutant, f) = weight;
        }
    });
}

/* Whole warps run it, so that they can add up before the atomic. */
void add_up(State state)
{
    for_each(round_up(state.rules.population, 32), [=] __device__(size_t slot) {
        unsigned long long total = 0;
        if (slot < state.rules.population && !state.progress->finished) {
            uint32_t &fitness = state.fitness_of(true)[slot];
            if (state.mutant_of[slot] != NOT_MUTATED) {
                fitness = state.mutant_credits[state.mutant_of[slot]] / state.divisor;
                offer_best(state.progress, fitness, state.child_count + slot);
            }
            total = fitness;
        }
        for (unsigned distance = 16; distance > 0; distance /= 2)
            total += __shfl_down_sync(ALL_LANES, total, distance);
        if (slot % 32 == 0)
            atomicAdd(&state.progress->total, total);
    });
}

/* One block. */
__global__ void conclude(State state, uint32_t generation)
{
    const Progress now = *state.progress;
    if (now.finished)
        return;
    const bool first = generation == 0;
    const fb_rank_record last = first ? fb_rank_record{} : state.records[generation - 1];
    const bool improves = first || now.best >> 32 > last.best;
    const bool replaces = first || now.total > last.total;
    const uint32_t index = index_of_key(now.best);
    float *weights = state.best_weights + size_t(generation) * state.factors;
    for (uint32_t f = threadIdx.x; f < state.factors; f += blockDim.x) {
        if (!improves)
            weights[f] = (weights - state.factors)[f];
        else if (index < state.child_count)
            weights[f] = state.children.at(index, f);
        else
            weights[f] = state.herd(true).at(index - state.child_count, f);
    }
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    const fb_rank_record record = {replaces ? now.total : last.total,
                                   improves ? now.best >> 32 : last.best};
    const bool finished =
        generation == state.rules.generations || record.best >= state.rules.target;
    state.records[generation] = record;
    *state.progress = {
        0, 0, finished ? 0 : state.child_count, 0, now.parents ^ replaces, generation, finished};
}

class FastEvolution
{
  public:
    explicit FastEvolution(const fb_rank_run &run)
        : kernel(run.problem), slots(round_up(run.rules.population, RANK_TILE)),
          child_slots(slots * 2), words((3 * slots + child_slots) * kernel.padded_factors()),
          numbers(5 * slots), credits(child_slots + slots), progress(1),
          records(run.rules.generations + size_t(1)),
          best_weights(records.size() * run.problem.factors), state{run.rules,
                                                                    uint32_t(run.problem.factors),
                                                                    run.rules.population / 2 *
                                                                        FB_RANK_CHILDREN,
                                                                    run.problem.divisor,
                                                                    {herd_at(0), herd_at(1)},
                                                                    herd_at(3),
                                                                    herd_at(2),
                                                                    {numbers_at(0), numbers_at(1)},
                                                                    numbers_at(2),
                                                                    credits.data(),
                                                                    credits.data() + child_slots,
                                                                    progress.data(),
                                                                    records.data(),
                                                                    best_weights.data()}
    {
        words.fill_bytes(0);
        progress.fill_bytes(0);
        credits.fill_bytes(0);
        phase("generations");
        populate_state(state);
        judge_mutants(0);
    }

    void advance(uint32_t generation)
    {
        credits.fill_bytes(0);
        choose_winners(state, generation, numbers_at(3), numbers_at(4));
        cross_sorted(state,
                     sort_by_key(numbers_at(3), numbers_at(4), state.rules.population).data());
        kernel.add_credits(state.children, &state.progress->to_judge, state.child_credits);
        keep_and_mutate(state, generation);
        judge_mutants(generation);
    }

    /* Waits for the GPU. */
    bool finished() const
    {
        return progress.read().finished;
    }

    void report(fb_rank_history &history) const
    {
        history.generations = progress.read().generations;
        records.copy_to(history.records, history.generations + 1);
        best_weights.copy_to(history.weights, (history.generations + 1) * history.factors);
    }

  private:
    TiledHerd herd_at(size_t number) const
    {
        return {words.data() + number * slots * kernel.padded_factors(), kernel.padded_factors()};
    }

    uint32_t *numbers_at(size_t number) const
    {
        return numbers.data() + number * slots;
    }

    void judge_mutants(uint32_t generation)
    {
        kernel.add_credits(state.mutants, &state.progress->mutant_count, state.mutant_credits);
        add_up(state);
        launch(conclude, 1, 128, 0, state, generation);
    }

    const FitnessKernel kernel;
    const size_t slots, child_slots;
    Buffer<float> words;
    Buffer<uint32_t> numbers;
    Buffer<unsigned long long> credits;
    Buffer<Progress> progress;
    Buffer<fb_rank_record> records;
    Buffer<float> best_weights;
    const State state;
};

} // namespace

fb_status rank_fast(const fb_rank_run *run, fb_error *error)
{
    fb_trace_path(&run->context->trace, "a warp for each query and tile");
    return guard(run->context, error, [&] {
        FastEvolution evolution(*run);
        bool finished = evolution.finished();
        const double start = fb_now();
        for (uint32_t generation = 1; !finished; generation++) {
            evolution.advance(generation);
            if (generation % GENERATIONS_PER_LOOK == 0 || generation == run->rules.generations)
                finished = evolution.finished();
        }
        run->history->loop_s = fb_now() - start;
        evolution.report(*run->history);
    });
}

} // namespace fb
