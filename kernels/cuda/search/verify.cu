#include "cuda/search/verify.cuh"

#include "cuda/search/measure.cuh"

namespace fb
{
namespace
{

constexpr int WARPS = 4;

/* One warp finds a value just above the rank-th least of score(0..count-1), by bisection on its
 * leading bits; zero if that is negative, and infinity if there is none. */
template <typename Score>
__device__ float least_with_rank(uint32_t rank, uint32_t count, Score score)
{
    constexpr int HELD = 4, DROPPED_BITS = 10;
    const uint32_t lane = threadIdx.x % 32;
    uint32_t held[HELD];
#pragma unroll
    for (int i = 0; i < HELD; i++)
        held[i] = 32 * i + lane < count ? ordered_bits(score(32 * i + lane)) : UINT32_MAX;
    uint32_t below = ordered_bits(0.0f);
    for (int bit = 30; bit >= DROPPED_BITS; bit--) {
        const uint32_t trial = below | 1u << bit;
        uint32_t smaller = 0;
#pragma unroll
        for (int i = 0; i < HELD; i++)
            smaller += __popc(__ballot_sync(ALL_LANES, held[i] < trial));
        for (uint32_t i = 32 * HELD; i < count && smaller < rank; i += 32)
            smaller += __popc(__ballot_sync(ALL_LANES, i + lane < count &&
                                                           ordered_bits(score(i + lane)) < trial));
        if (smaller < rank)
            below = trial;
    }
    const uint32_t bits = (below & 0x7fffffffu) | ((1u << DROPPED_BITS) - 1);
    return __uint_as_float(min(bits, __float_as_uint(INFINITY)));
}

/* The limit that admits every column of the answer, if enough columns score this or less. */
__device__ float limit_from(const Bound &bound, RowSize size, float score, float own_cost)
{
    return bound.score_limit(size, fmaxf(bound.distance_ceiling(size, score), own_cost));
}

__global__ void limits_kernel(Bound bound, Question question, const float *minima, uint32_t groups,
                              RowSet rows, const RowSize *sizes, uint32_t rank,
                              size_t rows_in_sample, uint32_t crowd, RowTerm *terms)
{
    const size_t i = size_t(blockIdx.x) * WARPS + threadIdx.x / 32;
    if (i >= rows.count)
        return;
    const float *own = minima + i * groups;
    const float score =
        least_with_rank(rank + (i < rows_in_sample), groups, [=](uint32_t g) { return own[g]; });
    const float limit = limit_from(bound, sizes[i], score, question.own_cost(rows.rows[i]));
    uint32_t admitted = 0;
    for (uint32_t g = threadIdx.x % 32; crowd <= groups && g < round_up(groups, 32); g += 32)
        admitted += __popc(__ballot_sync(ALL_LANES, g < groups && own[g] <= limit));
    if (threadIdx.x % 32 == 0)
        terms[i].limit = admitted < crowd ? limit : -INFINITY;
}

/* Moves the columns that score within `limit` to the front, and returns their number. */
__device__ uint32_t keep_within(Key *slots, uint32_t count, float limit)
{
    const uint32_t lane = threadIdx.x % 32;
    uint32_t kept = 0;
    for (uint32_t first = 0; first < count; first += 32) {
        const Key slot = first + lane < count ? slots[first + lane] : 0;
        const bool keep = first + lane < count && key_distance(slot) <= limit;
        const uint32_t lanes = __ballot_sync(ALL_LANES, keep);
        __syncwarp();
        if (keep)
            slots[kept + __popc(lanes & ((1u << lane) - 1))] = slot;
        kept += __popc(lanes);
    }
    __syncwarp();
    return kept;
}

struct VerifyJob {
    Bound bound;
    size_t features;
    Question question;
    Collected collected;

    /* A Candidate has a Key's layout, and is overwritten by its key. */
    __device__ Key *slots(size_t i) const
    {
        return reinterpret_cast<Key *>(collected.job.candidates) + i * collected.job.stride;
    }

    __device__ Key *list(size_t i) const
    {
        return question.answers + size_t(collected.queries.rows[i]) * question.k;
    }
};

/* One warp a row, one lane a candidate. Returns how many were worth measuring. */
template <int WIDTH>
__device__ uint32_t measure_candidates(const VerifyJob &job, size_t i, uint32_t count)
{
    const Question &question = job.question;
    const RowSet queries = job.collected.queries, columns = job.collected.columns;
    const uint32_t query = queries.rows[i], wanted = question.k + question.meets_itself();
    Key *slots = job.slots(i);
    /* A score on the leading axes is no ceiling. */
    if (count > wanted && job.collected.job.pass != Pass::FOLDED) {
        const float score =
            least_with_rank(wanted, count, [=](uint32_t c) { return key_distance(slots[c]); });
        count = keep_within(
            slots, count,
            limit_from(job.bound, job.collected.sizes[i], score, question.own_cost(query)));
    }
    for (uint32_t c = threadIdx.x % 32; c < count; c += 32) {
        const uint32_t row = columns.rows[key_row(slots[c])];
        const float distance =
            exact_distance<WIDTH>(queries.values + query * job.features,
                                  columns.values + row * job.features, job.features);
        slots[c] = question.key(query, row, distance);
    }
    return count;
}

template <int WIDTH>
__global__ void __launch_bounds__(32 * WARPS, 8)
    verify_kernel(const VerifyJob job, bool sure, Leftovers leftovers)
{
    const size_t i = size_t(blockIdx.x) * WARPS + threadIdx.x / 32;
    if (i >= job.collected.queries.count)
        return;
    const FilterJob &filter = job.collected.job;
    const uint32_t count = filter.counts[i], k = job.question.k;
    const float limit = filter.row_terms[i].limit;
    if (leftovers.admitted && threadIdx.x % 32 == 0)
        atomicAdd(leftovers.admitted,
                  limit == -INFINITY ? filter.capacity : min(count, filter.capacity));
    if (count <= filter.capacity && limit != -INFINITY) {
        Key *list = job.list(i);
        write_least(job.slots(i), measure_candidates<WIDTH>(job, i, count), list, k);
        if (sure ||
            job.bound.score_limit(job.collected.sizes[i], key_distance(list[k - 1])) <= limit)
            return;
    }
    if (threadIdx.x % 32 == 0)
        leftovers.rows.add(job.collected.queries.rows[i]);
}

template <int WIDTH>
__global__ void __launch_bounds__(32 * WARPS, 8) merge_kernel(const VerifyJob job, float *limits)
{
    const size_t i = size_t(blockIdx.x) * WARPS + threadIdx.x / 32;
    const FilterJob &filter = job.collected.job;
    if (i >= job.collected.queries.count || filter.counts[i] == 0)
        return;
    const uint32_t lane = threadIdx.x % 32, k = job.question.k;
    const uint32_t count =
        measure_candidates<WIDTH>(job, i, min(filter.counts[i], filter.capacity));
    Key *slots = job.slots(i), *list = job.list(i);
    bool enters = false;
    for (uint32_t c = lane; c < count; c += 32) {
        /* A tile may be scored twice, and then offers rows that are listed already. */
        bool is_new = slots[c] < list[k - 1];
        for (uint32_t j = 0; is_new && list[j] <= slots[c]; j++)
            is_new = list[j] != slots[c];
        slots[c] = is_new ? slots[c] : NO_KEY;
        enters |= is_new;
    }
    if (!__any_sync(ALL_LANES, enters))
        return;
    for (uint32_t j = lane; j < k; j += 32)
        slots[count + j] = list[j];
    __syncwarp();
    write_least(slots, count + k, list, k);
    if (lane == 0)
        limits[i] = fminf(limits[i],
                          job.bound.score_limit(job.collected.sizes[i], key_distance(list[k - 1])));
}

} // namespace

void set_limits(const Bound &bound, const Question &question, const Collected &seed, uint32_t rank,
                size_t rows_in_sample, uint32_t crowd, RowTerm *terms)
{
    launch(limits_kernel, divide_up(seed.queries.count, WARPS), 32 * WARPS, 0, bound, question,
           seed.job.minima, seed.job.segments * SEED_GROUPS, seed.queries, seed.sizes, rank,
           rows_in_sample, crowd, terms);
}

void verify(const Columns &columns, const Question &question, const Collected &collected, bool sure,
            Leftovers leftovers)
{
    with_load_width(columns.features, [&](auto width) {
        launch(verify_kernel<width()>, divide_up(collected.queries.count, WARPS), 32 * WARPS, 0,
               VerifyJob{columns.bound, columns.features, question, collected}, sure, leftovers);
    });
}

void merge_candidates(const Columns &columns, const Question &question, const Collected &collected,
                      float *limits)
{
    with_load_width(columns.features, [&](auto width) {
        launch(merge_kernel<width()>, divide_up(collected.queries.count, WARPS), 32 * WARPS, 0,
               VerifyJob{columns.bound, columns.features, question, collected}, limits);
    });
}

} // namespace fb
