/* rank-cuda: the published design, without its errors (docs/ranking.md).
 *
 * An individual is its weights and then its fitness, in one flat array. One thread handles one
 * individual, in blocks of 512, and bubble-sorts each query in its own part of global memory. The
 * host sorts the winners, and combines the segments' totals and bests. Memory is allocated once.
 * The sorting space is interleaved, so that a warp's accesses to it coalesce. */
#include "cuda/rank/rank.cuh"

#include <cstring>

namespace fb
{
namespace
{

constexpr unsigned BLOCK = 512, SEGMENT = 64;

struct Herd {
    float *words;
    size_t factors;

    __host__ __device__ float *weights(size_t individual) const
    {
        return words + individual * (factors + 1);
    }
    __host__ __device__ uint32_t &fitness(size_t individual) const
    {
        return reinterpret_cast<uint32_t *>(weights(individual))[factors];
    }
    __device__ void copy(size_t individual, const Herd &from, size_t source) const
    {
        for (size_t f = 0; f < factors; f++)
            weights(individual)[f] = from.weights(source)[f];
        fitness(individual) = from.fitness(source);
    }
};

struct Shared {
    fb_rank_problem problem;
    fb_rank_rules rules;
    fb_rank_entry *lists;

    __device__ void evaluate(const Herd &herd, size_t individual, uint32_t thread) const
    {
        herd.fitness(individual) =
            fb_rank_fitness(&problem, herd.weights(individual), lists + thread, rules.population);
    }
};

__device__ uint32_t thread_number()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void __launch_bounds__(BLOCK) populate(Shared shared, Herd herd)
{
    const uint32_t i = thread_number();
    if (i >= shared.rules.population)
        return;
    for (uint32_t f = 0; f < herd.factors; f++)
        herd.weights(i)[f] = fb_rank_new_weight(&shared.rules, 0, i, f);
    shared.evaluate(herd, i, i);
}

__global__ void __launch_bounds__(BLOCK)
    hold_tournaments(fb_rank_rules rules, uint32_t generation, Herd parents, Herd winners)
{
    const uint32_t slot = thread_number();
    if (slot < rules.population)
        winners.copy(
            slot, parents,
            fb_rank_tournament(&rules, generation, slot, &parents.fitness(0), parents.factors + 1));
}

__global__ void __launch_bounds__(BLOCK)
    cross(Shared shared, Herd winners, Herd children, Herd offspring)
{
    const uint32_t pair = thread_number(), first = pair * FB_RANK_CHILDREN;
    if (pair >= shared.rules.population / 2)
        return;
    const fb_rank_pair places = fb_rank_parents(&shared.rules, pair);
    const float *p = winners.weights(places.first), *q = winners.weights(places.second);
    uint32_t fitness[FB_RANK_CHILDREN];
    for (uint32_t child = 0; child < FB_RANK_CHILDREN; child++) {
        for (size_t f = 0; f < children.factors; f++)
            children.weights(first + child)[f] = fb_rank_cross(&shared.rules, child, p[f], q[f]);
        shared.evaluate(children, first + child, pair);
        fitness[child] = children.fitness(first + child);
    }
    const fb_rank_pair kept = fb_rank_survivors(fitness);
    offspring.copy(2 * pair, children, first + kept.first);
    offspring.copy(2 * pair + 1, children, first + kept.second);
}

__global__ void __launch_bounds__(BLOCK) mutate(Shared shared, uint32_t generation, Herd offspring)
{
    const uint32_t slot = thread_number();
    if (slot >= shared.rules.population)
        return;
    const uint32_t factor = fb_rank_mutation(&shared.rules, generation, slot, offspring.factors);
    if (factor == offspring.factors)
        return;
    offspring.weights(slot)[factor] = fb_rank_new_weight(&shared.rules, generation, slot, factor);
    shared.evaluate(offspring, slot, slot);
}

/* A record's `best` is a key here. */
__global__ void __launch_bounds__(BLOCK)
    reduce_segments(uint32_t population, Herd herd, fb_rank_record *segments)
{
    const uint32_t first = thread_number() * SEGMENT;
    if (first >= population)
        return;
    unsigned long long total = 0, best = 0;
    for (uint32_t i = first; i < min(first + SEGMENT, population); i++) {
        total += herd.fitness(i);
        best = max(best, best_key(herd.fitness(i), i));
    }
    segments[thread_number()] = {total, best};
}

class PublishedEvolution
{
  public:
    explicit PublishedEvolution(const fb_rank_run &run)
        : history(*run.history), population(run.rules.population), factors(run.problem.factors),
          problem(run.problem, factors), lists(run.problem.longest * population),
          words((factors + 1) * (population * 3 + population / 2 * FB_RANK_CHILDREN)),
          segments(divide_up(population, SEGMENT)), shared{problem.view, run.rules, lists.data()},
          parents(herd_at(0)), winners(herd_at(1)), offspring(herd_at(2)), children(herd_at(3)),
          unsorted((factors + 1) * population), sorted(unsorted.size()), order(population)
    {
        phase("populate");
        start(populate, population, shared, parents);
        history.records[0].total = survey(parents, 0);
    }

    void advance()
    {
        const uint32_t generation = ++history.generations;
        fb_rank_record &record = history.records[generation];
        record = history.records[generation - 1];
        std::copy_n(fb_rank_weights_at(&history, generation - 1), factors,
                    fb_rank_weights_at(&history, generation));
        phase("select");
        start(hold_tournaments, population, shared.rules, generation, parents, winners);
        sort_winners();
        phase("cross");
        start(cross, population / 2, shared, winners, children, offspring);
        survey(offspring, generation);
        phase("mutate");
        start(mutate, population, shared, generation, offspring);
        const uint64_t total = survey(offspring, generation);
        if (total > record.total) {
            std::swap(parents, offspring);
            record.total = total;
        }
    }

    double host_sort_s = 0;

  private:
    Herd herd_at(size_t number) const
    {
        return {words.data() + number * population * (factors + 1), factors};
    }

    template <typename Kernel, typename... Arguments>
    static void start(Kernel kernel, size_t threads, Arguments... arguments)
    {
        launch(kernel, divide_up(threads, BLOCK), BLOCK, 0, arguments...);
    }

    void sort_winners()
    {
        const double since = fb_now();
        download(unsorted.data(), winners.words, unsorted.size() * sizeof(float));
        for (uint32_t i = 0; i < population; i++) {
            uint32_t fitness;
            memcpy(&fitness, &unsorted[i * (factors + 1) + factors], sizeof fitness);
            order[i] = best_key(fitness, i);
        }
        std::sort(order.begin(), order.end(), std::greater<>());
        for (size_t i = 0; i < population; i++)
            memcpy(&sorted[i * (factors + 1)], &unsorted[index_of_key(order[i]) * (factors + 1)],
                   (factors + 1) * sizeof(float));
        upload(winners.words, sorted.data(), sorted.size() * sizeof(float));
        host_sort_s += fb_now() - since;
    }

    /* Enters the herd's best, if it is the best so far, and returns its total fitness. */
    uint64_t survey(const Herd &herd, uint32_t generation)
    {
        start(reduce_segments, segments.size(), uint32_t(population), herd, segments.data());
        std::vector<fb_rank_record> found(segments.size());
        segments.copy_to(found.data(), found.size());
        uint64_t total = 0, key = 0;
        for (const fb_rank_record &segment : found) {
            total += segment.total;
            key = std::max(key, segment.best);
        }
        uint64_t &best = history.records[generation].best;
        if (key >> 32 > best || generation == 0) {
            best = key >> 32;
            download(fb_rank_weights_at(&history, generation), herd.weights(index_of_key(key)),
                     factors * sizeof(float));
        }
        return total;
    }

    fb_rank_history &history;
    const size_t population, factors;
    const RankProblem problem;
    const Buffer<fb_rank_entry> lists;
    const Buffer<float> words;
    const Buffer<fb_rank_record> segments;
    const Shared shared;
    Herd parents, winners, offspring, children;
    std::vector<float> unsorted, sorted;
    std::vector<unsigned long long> order;
};

} // namespace

fb_status rank_published(const fb_rank_run *run, fb_error *error)
{
    fb_trace_path(&run->context->trace, "a thread for each individual");
    return guard(run->context, error, [&] {
        PublishedEvolution evolution(*run);
        const double start = fb_now();
        while (!fb_rank_finished(run))
            evolution.advance();
        run->history->loop_s = fb_now() - start;
        fb_trace_add(&run->context->trace, "host sort", evolution.host_sort_s);
    });
}

} // namespace fb
