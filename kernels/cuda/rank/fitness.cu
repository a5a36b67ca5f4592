/* A warp ranks one query for a tile of 128 individuals, four in each lane.
 *
 * The scores are a matrix product, documents x factors times factors x tile, in register blocks of
 * 8 x 4. It is float32 with separate multiplies and adds, as on the CPU, so tensor cores are of no
 * use. Nothing is sorted: a document's place is the number of documents that beat it, counted only
 * for those that can earn credit. The scores wait in the warp's own global memory, which stays in
 * the caches for short queries, and sets no limit to long ones. */
#include "cuda/rank/fitness.cuh"

namespace fb
{
namespace
{

constexpr unsigned WARP = 32, JUDGE_BLOCK = 128, BLOCKS_PER_MULTIPROCESSOR = 5;
constexpr unsigned GROUP = FB_RANK_SPARE_ROWS, TARGETS = 4, WARPS = JUDGE_BLOCK / WARP;

__device__ void add_product(float4 &sum, float4 weights, float value)
{
    sum.x += weights.x * value;
    sum.y += weights.y * value;
    sum.z += weights.z * value;
    sum.w += weights.w * value;
}

/* `values` has `quads` float4 for each document; the other two are this lane's, a warp apart. */
__device__ void score_group(const float4 *__restrict__ values, uint32_t quads,
                            const float4 *__restrict__ weights, float4 *scores)
{
    float4 sums[GROUP] = {};
    for (uint32_t quad = 0; quad < quads; quad++, weights += RANK_FACTOR_GROUP * WARP) {
        const float4 a = __ldg(weights), b = __ldg(weights + WARP);
        const float4 c = __ldg(weights + 2 * WARP), d = __ldg(weights + 3 * WARP);
#pragma unroll
        for (uint32_t i = 0; i < GROUP; i++) {
            const float4 value = __ldg(values + (i * quads + quad));
            add_product(sums[i], a, value.x);
            add_product(sums[i], b, value.y);
            add_product(sums[i], c, value.z);
            add_product(sums[i], d, value.w);
        }
    }
#pragma unroll
    for (uint32_t i = 0; i < GROUP; i++)
        scores[i * WARP] = sums[i];
}

/* Of equal scores, the earlier document wins. */
template <bool EARLIER>
__device__ void count_rival(uint4 &place, float4 rival, float4 own)
{
    place.x += EARLIER ? rival.x >= own.x : rival.x > own.x;
    place.y += EARLIER ? rival.y >= own.y : rival.y > own.y;
    place.z += EARLIER ? rival.z >= own.z : rival.z > own.z;
    place.w += EARLIER ? rival.w >= own.w : rival.w > own.w;
}

struct Credits {
    unsigned long long lanes[4];

    __device__ void add(const fb_rank_problem &problem, fb_rank_document document, uint4 place)
    {
        lanes[0] += fb_rank_credit(&problem, document, place.x);
        lanes[1] += fb_rank_credit(&problem, document, place.y);
        lanes[2] += fb_rank_credit(&problem, document, place.z);
        lanes[3] += fb_rank_credit(&problem, document, place.w);
    }
};

/* For COUNT documents from `first` on, which share the loads of their rivals. */
template <uint32_t COUNT>
__device__ void credit_targets(const fb_rank_problem &problem, fb_rank_query query, uint32_t first,
                               const float4 *scores, Credits &credits)
{
    float4 own[COUNT];
    uint4 places[COUNT] = {};
    for (uint32_t t = 0; t < COUNT; t++)
        own[t] = scores[size_t(first + t) * WARP];
#pragma unroll 4
    for (uint32_t i = 0; i < first; i++) {
        for (uint32_t t = 0; t < COUNT; t++)
            count_rival<true>(places[t], scores[size_t(i) * WARP], own[t]);
    }
    for (uint32_t t = 0; t < COUNT; t++) {
        for (uint32_t later = t + 1; later < COUNT; later++) {
            count_rival<false>(places[t], own[later], own[t]);
            count_rival<true>(places[later], own[t], own[later]);
        }
    }
#pragma unroll 4
    for (uint32_t i = first + COUNT; i < query.count; i++) {
        for (uint32_t t = 0; t < COUNT; t++)
            count_rival<false>(places[t], scores[size_t(i) * WARP], own[t]);
    }
    for (uint32_t t = 0; t < COUNT; t++)
        credits.add(problem, problem.documents[query.first + first + t], places[t]);
}

/* A block's warps take neighbouring queries for one tile, whose weights they share in L1. The
 * queries are in order of cost, so the longest start first. */
__global__ void __launch_bounds__(JUDGE_BLOCK, BLOCKS_PER_MULTIPROCESSOR)
    judge(fb_rank_problem problem, TiledHerd herd, const uint32_t *count, float4 *scores,
          unsigned long long *totals)
{
    const uint32_t lane = threadIdx.x % WARP,
                   warp = (blockIdx.x * JUDGE_BLOCK + threadIdx.x) / WARP;
    const uint32_t quads = problem.factors / RANK_FACTOR_GROUP;
    const size_t tiles = divide_up(*count, RANK_TILE);
    scores += warp * round_up(problem.longest, GROUP) * WARP + lane;
    for (size_t task = blockIdx.x; tiles > 0; task += gridDim.x) {
        const size_t individual = task % tiles * RANK_TILE + lane * 4;
        const size_t number = task / tiles * WARPS + warp % WARPS;
        if (number >= problem.query_count)
            break;
        const fb_rank_query query = problem.queries[number];
        for (size_t i = 0; i < query.count; i += GROUP)
            score_group(
                reinterpret_cast<const float4 *>(problem.values) + (query.first + i) * quads, quads,
                reinterpret_cast<const float4 *>(&herd.at(individual, 0)), scores + i * WARP);
        Credits credits = {};
        uint32_t target = query.first_target;
        for (; target + TARGETS <= query.count; target += TARGETS)
            credit_targets<TARGETS>(problem, query, target, scores, credits);
        for (; target < query.count; target++)
            credit_targets<1>(problem, query, target, scores, credits);
        for (uint32_t i = 0; i < 4; i++)
            atomicAdd(totals + individual + i, credits.lanes[i]);
    }
}

} // namespace

FitnessKernel::FitnessKernel(const fb_rank_problem &host)
    : problem(host, round_up(host.factors, RANK_FACTOR_GROUP))
{
    std::vector<fb_rank_query> order(host.queries, host.queries + host.query_count);
    const auto cost = [&](fb_rank_query query) {
        return query.count * (host.factors + query.count - query.first_target);
    };
    std::sort(order.begin(), order.end(), [&](auto a, auto b) { return cost(a) > cost(b); });
    upload(problem.queries.data(), order.data(), order.size() * sizeof(fb_rank_query));

    /* Very long queries get fewer warps. */
    constexpr size_t MOST_SCORE_BYTES = size_t(2) << 30;
    const size_t each = round_up(host.longest, GROUP) * JUDGE_BLOCK;
    blocks = std::clamp<size_t>(MOST_SCORE_BYTES / (each * sizeof(float4)), 1,
                                device().multiprocessors * BLOCKS_PER_MULTIPROCESSOR);
    scores = Buffer<float4>(blocks * each);
}

void FitnessKernel::add_credits(TiledHerd herd, const uint32_t *count,
                                unsigned long long *credits) const
{
    launch(judge, blocks, JUDGE_BLOCK, 0, problem.view, herd, count, scores.data(), credits);
}

} // namespace fb
