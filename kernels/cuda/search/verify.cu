#include "cuda/search/verify.cuh"

namespace fb
{
namespace
{

constexpr int WARPS = 4;

/* Words that order as the floats do, negative ones included. */
__device__ uint32_t ordered_bits(float value)
{
    const uint32_t bits = __float_as_uint(value);
    return bits >> 31 ? ~bits : bits | 0x80000000u;
}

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

__global__ void limits_kernel(Bound bound, const float *minima, uint32_t groups, size_t rows,
                              const RowSize *sizes, uint32_t rank, size_t rows_in_sample,
                              uint32_t crowd, RowTerm *terms)
{
    const size_t i = size_t(blockIdx.x) * WARPS + threadIdx.x / 32;
    if (i >= rows)
        return;
    const float *own = minima + i * groups;
    const float score =
        least_with_rank(rank + (i < rows_in_sample), groups, [=](uint32_t g) { return own[g]; });
    const float limit = bound.score_limit(sizes[i], bound.distance_ceiling(sizes[i], score));
    uint32_t admitted = 0;
    for (uint32_t g = threadIdx.x % 32; crowd <= groups && g < round_up(groups, 32); g += 32)
        admitted += __popc(__ballot_sync(ALL_LANES, g < groups && own[g] <= limit));
    if (threadIdx.x % 32 == 0)
        terms[i].limit = admitted < crowd ? limit : -INFINITY;
}

template <int WIDTH>
struct alignas(4 * WIDTH) Floats {
    float at[WIDTH];
};

/* The distance by its definition; only the loads are wide. */
template <int WIDTH>
__device__ float exact_distance(const float *a, const float *b, size_t features)
{
    const auto *x = reinterpret_cast<const Floats<WIDTH> *>(a);
    const auto *y = reinterpret_cast<const Floats<WIDTH> *>(b);
    float sum = 0;
#pragma unroll 8
    for (uint32_t f = 0; f < features / WIDTH; f++) {
        const Floats<WIDTH> left = x[f], right = y[f];
#pragma unroll
        for (int i = 0; i < WIDTH; i++) {
            const float difference = left.at[i] - right.at[i];
            sum = __fadd_rn(sum, __fmul_rn(difference, difference));
        }
    }
    return sum;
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
    Question question;
    RowSet queries, columns;
    size_t features;
    const RowSize *sizes;
    const RowTerm *terms;
    Key *slots; /* a Candidate has a Key's layout, and is overwritten by its key */
    const uint32_t *counts;
    uint32_t capacity;
    bool sure;
    Leftovers leftovers;
};

/* One warp a row, one lane a candidate. */
template <int WIDTH>
__device__ bool verify_row(const VerifyJob &job, size_t i)
{
    const Question &question = job.question;
    uint32_t count = job.counts[i];
    if (job.leftovers.admitted && threadIdx.x % 32 == 0)
        atomicAdd(job.leftovers.admitted, min(count, job.capacity));
    if (count > job.capacity || job.terms[i].limit == -INFINITY)
        return false;
    const uint32_t query = job.queries.rows[i];
    const RowSize size = job.sizes[i];
    Key *slots = job.slots + i * job.capacity;

    const uint32_t wanted = question.k + (question.own_rows && question.kind == Kind::NEAREST);
    if (count > wanted) {
        const float score =
            least_with_rank(wanted, count, [=](uint32_t c) { return key_distance(slots[c]); });
        count = keep_within(slots, count,
                            job.bound.score_limit(size, job.bound.distance_ceiling(size, score)));
    }
    for (uint32_t c = threadIdx.x % 32; c < count; c += 32) {
        const uint32_t row = job.columns.rows[key_row(slots[c])];
        const float distance =
            exact_distance<WIDTH>(job.queries.values + query * job.features,
                                  job.columns.values + row * job.features, job.features);
        slots[c] = question.key(query, row, distance);
    }
    Key *list = question.answers + size_t(query) * question.k;
    write_least(slots, count, list, question.k);
    return job.sure ||
           job.bound.score_limit(size, key_distance(list[question.k - 1])) <= job.terms[i].limit;
}

template <int WIDTH>
__global__ void __launch_bounds__(32 * WARPS, 8) verify_kernel(const VerifyJob job)
{
    const size_t i = size_t(blockIdx.x) * WARPS + threadIdx.x / 32;
    if (i < job.queries.count && !verify_row<WIDTH>(job, i) && threadIdx.x % 32 == 0)
        job.leftovers.rows[atomicAdd(job.leftovers.count, 1)] = job.queries.rows[i];
}

} // namespace

void set_limits(const Bound &bound, const FilterJob &seed, const RowSize *sizes, uint32_t rank,
                size_t rows_in_sample, uint32_t crowd, RowTerm *terms)
{
    launch(limits_kernel, divide_up(seed.row_count, WARPS), 32 * WARPS, 0, bound, seed.minima,
           seed.segments * SEED_GROUPS, seed.row_count, sizes, rank, rows_in_sample, crowd, terms);
}

void verify(const Index &index, const Question &question, RowSet queries, const RowSize *sizes,
            const FilterJob &collected, bool sure, Leftovers leftovers)
{
    const VerifyJob job = {index.bound,
                           question,
                           queries,
                           index.columns(),
                           index.features,
                           sizes,
                           collected.row_terms,
                           reinterpret_cast<Key *>(collected.candidates),
                           collected.counts,
                           collected.capacity,
                           sure,
                           leftovers};
    const auto kernel = index.features % 4 == 0   ? verify_kernel<4>
                        : index.features % 2 == 0 ? verify_kernel<2>
                                                  : verify_kernel<1>;
    launch(kernel, divide_up(queries.count, WARPS), 32 * WARPS, 0, job);
}

} // namespace fb
