/* Route 3: float32 distances by their definition, 64 queries x 128 columns at a time.
 *
 * A warp has 8 queries and a lane 4 columns, so three loads feed 96 operations. Each query's best
 * 32 keys lie across its warp's lanes; a larger k takes one pass per 32. Cost: 3 n m d, less
 * the tiles that a box or a pivot puts beyond all 64 queries' reach. */
#include "cuda/tiles/regions.cuh"
#include "cuda/tiles/tile.cuh"
#include "cuda/tiles/unfiltered.cuh"

#include <algorithm>

namespace fb
{
namespace
{

constexpr size_t MOST_SPLITS = 32;

constexpr uint32_t UNEVEN_SPLITS = 8, BOXED_RUN = 4;
constexpr size_t MOST_BATCH = size_t(1) << 17, LEAST_BATCH = 4096;

struct Job {
    Question question;
    RowSet queries, columns;
    size_t features;
    Boxes boxes;
    PivotBound pivots;
    const Tether *tethers;  /* by query, with a pivot bound */
    const uint32_t *homes;  /* by query, with boxes */
    const uint32_t *groups; /* by tile, if it has boxes and the question has groups */
    uint32_t done;          /* answers that earlier passes wrote */
    Key *partial;           /* [query][split][32] */
    Key *limits;            /* by query, with boxes */
    Offers offers;
};

/* A warp's queries. Those past the end repeat the last one. */
struct Asking {
    uint32_t rows[WARP_QUERIES];
    Key held[WARP_QUERIES];
    Key limits; /* in lane q: query q needs only lesser keys */
    uint32_t wanted;

    __device__ Key limit(int q) const
    {
        return __shfl_sync(ALL_LANES, limits, q);
    }
};

/* Trades limits with the other splits, and with the other queries of a component. */
__device__ __forceinline__ void share_limits(const Job &job, Asking &asking)
{
    const size_t own =
        size_t(blockIdx.x) * QUERIES + threadIdx.x / 32 * WARP_QUERIES + threadIdx.x % 32;
    if (!job.limits || threadIdx.x % 32 >= WARP_QUERIES || own >= job.queries.count)
        return;
    asking.limits = min(asking.limits, atomicMin(&job.limits[own], asking.limits));
    if (job.question.bounds) {
        float *bound = &job.question.bounds[job.question.barred[job.queries.rows[own]]];
        lower_to(bound, key_distance(asking.limits));
        asking.limits =
            min(asking.limits, make_key(*static_cast<volatile float *>(bound), FB_NO_ROW));
    }
}

__device__ __forceinline__ void make_offers(const Job &job, const Asking &asking, size_t tile,
                                            const float (&sums)[WARP_QUERIES][4])
{
    const Offers &offers = job.offers;
    const size_t own = size_t(blockIdx.x) * QUERIES + threadIdx.x / 32 * WARP_QUERIES;
#pragma unroll
    for (int c = 0; c < 4; c++) {
        const size_t column = tile * TILE + threadIdx.x % 32 * 4 + c;
        const Key last =
            job.question.answers[(size_t(job.columns.rows[column]) + 1) * job.question.k - 1];
#pragma unroll
        for (int q = 0; q < WARP_QUERIES; q++) {
            const Key key = make_key(sums[q][c], asking.rows[q]);
            if (key >= last || own + q >= job.queries.count)
                continue;
            const uint32_t slot = atomicAdd(&offers.counts[column], 1);
            if (slot < offers.capacity)
                offers.keys[column * offers.stride + slot] = key;
        }
    }
}

template <fb_metric_id METRIC>
__device__ __forceinline__ void take_tile(const Job &job, Asking &asking, size_t tile, bool wanting)
{
    const Question &question = job.question;
    float sums[WARP_QUERIES][4] = {};
    measure_tile<METRIC>(job.queries, size_t(blockIdx.x) * QUERIES, job.columns, tile * TILE,
                         job.features, wanting, sums);
    if (!wanting)
        return;
    if (tile * TILE < job.offers.columns && job.done == 0)
        make_offers(job, asking, tile, sums);
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        const float worst = key_distance(asking.limit(q));
        const float least = fminf(fminf(sums[q][0], sums[q][1]), fminf(sums[q][2], sums[q][3]));
        if (!__any_sync(ALL_LANES, least <= worst))
            continue;
        const uint32_t query = asking.rows[q];
        const Key start =
            job.done ? question.answers[size_t(query) * question.k + job.done - 1] + 1 : 0;
#pragma unroll
        for (int c = 0; c < 4; c++) {
            const size_t column = tile * TILE + threadIdx.x % 32 * 4 + c;
            const Key key = column < job.columns.count && sums[q][c] <= worst
                                ? question.key(query, job.columns.rows[column], sums[q][c])
                                : NO_KEY;
            insert(asking.held[q], key >= start ? key : NO_KEY, asking.wanted);
        }
        const Key last = __shfl_sync(ALL_LANES, asking.held[q], asking.wanted - 1);
        if (threadIdx.x % 32 == q)
            asking.limits = min(asking.limits, last);
    }
    share_limits(job, asking);
}

/* Each query's floor for one tile; NaN, which is within no reach, where it needs nothing. */
template <fb_metric_id METRIC>
__device__ __forceinline__ void find_floors(const Job &job, const Asking &asking, uint32_t tile,
                                            float (&floors)[WARP_QUERIES])
{
    constexpr size_t BETWEEN_CHECKS = 8;
    const float *points[WARP_QUERIES];
    float reach[WARP_QUERIES], by_pivot[WARP_QUERIES] = {};
    const size_t own = size_t(blockIdx.x) * QUERIES + threadIdx.x / 32 * WARP_QUERIES;
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        points[q] = job.queries.values + asking.rows[q] * job.features;
        reach[q] = key_distance(asking.limit(q));
        if (METRIC == FB_METRIC_euclidean && job.tethers)
            by_pivot[q] = job.pivots.floor(job.tethers[min(own + q, job.queries.count - 1)], tile);
        const bool barred = job.groups && job.question.barred[asking.rows[q]] == job.groups[tile];
        floors[q] = barred || by_pivot[q] > reach[q] ? NAN : 0;
    }
    for (size_t first = 0;
         has_traits(METRIC, FB_BOUND_BOX) && job.boxes.low && first < job.features;
         first += BETWEEN_CHECKS) {
        bool needed = false;
#pragma unroll
        for (int q = 0; q < WARP_QUERIES; q++) {
            floors[q] = floors[q] <= reach[q] ? floors[q] : NAN;
            needed |= floors[q] <= reach[q];
        }
        if (!__any_sync(ALL_LANES, needed))
            break;
        job.boxes.add_floors<METRIC>(points, first, min(first + BETWEEN_CHECKS, job.features), tile,
                                     floors);
    }
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++)
        floors[q] = floors[q] < by_pivot[q] ? by_pivot[q] : floors[q];
}

/* The lanes whose tile any query of the warp still needs. */
__device__ __forceinline__ uint32_t warp_vote(const Asking &asking,
                                              const float (&floors)[WARP_QUERIES],
                                              uint32_t least_row)
{
    bool needed = false;
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++)
        needed |= make_key(floors[q], least_row) < asking.limit(q);
    return __ballot_sync(ALL_LANES, needed);
}

__device__ __forceinline__ uint32_t block_vote(uint32_t ballot)
{
    __shared__ uint32_t ballots[WARPS];
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        ballots[threadIdx.x / 32] = ballot;
    __syncthreads();
    uint32_t lanes = 0;
    for (int warp = 0; warp < WARPS; warp++)
        lanes |= ballots[warp];
    return lanes;
}

/* Goes round the tiles from the block's home, 32 at a time: one for each lane to judge. The splits
 * take runs of tiles in turns. */
template <fb_metric_id METRIC>
__global__ void __launch_bounds__(THREADS, 2) unfiltered_64x128(const Job job)
{
    const size_t first_query = size_t(blockIdx.x) * QUERIES;
    const size_t own = first_query + threadIdx.x / 32 * WARP_QUERIES;
    const uint32_t lane = threadIdx.x % 32, tiles = job.boxes.tiles,
                   run = job.homes ? BOXED_RUN : 1;
    const uint32_t home = job.homes ? job.homes[first_query] : 0;
    Asking asking;
    asking.wanted = min(job.question.k - job.done, 32u);
    /* No key is less than zero, so a repeat takes nothing. */
    asking.limits = own + lane < job.queries.count ? NO_KEY : 0;
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        asking.rows[q] = job.queries.rows[min(own + q, job.queries.count - 1)];
        asking.held[q] = NO_KEY;
    }
    for (uint32_t first = blockIdx.y * run; first < tiles; first += 32 * gridDim.y) {
        const uint32_t place = first + lane / run * run * gridDim.y + lane % run,
                       tile = (home + place) % tiles;
        float floors[WARP_QUERIES];
        share_limits(job, asking);
        find_floors<METRIC>(job, asking, tile, floors);
        const uint32_t least_row =
            job.boxes.low && !job.question.ranks ? job.boxes.least_rows[tile] : 0;
        for (uint32_t waiting = __ballot_sync(ALL_LANES, place < tiles);; waiting &= waiting - 1) {
            const uint32_t wanted =
                job.boxes.low ? warp_vote(asking, floors, least_row) : ALL_LANES;
            if ((waiting &= block_vote(wanted)) == 0)
                break;
            const int next = __ffs(waiting) - 1;
            take_tile<METRIC>(job, asking, __shfl_sync(ALL_LANES, tile, next), wanted >> next & 1);
        }
    }
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        if (own + q < job.queries.count)
            job.partial[((own + q) * gridDim.y + blockIdx.y) * 32 + lane] = asking.held[q];
    }
}

/* Queries at a time: their lists take at most half of the memory that is left. */
size_t batch_size(size_t queries, size_t splits)
{
    const size_t bytes = 2 * splits * 32 * sizeof(Key);
    return std::max(available_up_to(std::min(queries, MOST_BATCH) * bytes) / bytes,
                    LEAST_BATCH / splits);
}

Job plain_job(const Question &question, RowSet columns, size_t features)
{
    Job job = {};
    job.question = question;
    job.columns = columns;
    job.features = features;
    job.boxes.tiles = uint32_t(divide_up(columns.count, TILE));
    return job;
}

/* The search was complete only up to the bound, so anything further is reported as a floor. */
void cut_at_bounds(const Question &question, RowSet queries)
{
    for_each(queries.count, [=] __device__(size_t i) {
        const uint32_t row = queries.rows[i];
        const float bound = question.bounds[question.barred[row]];
        if (key_distance(question.answers[row]) > bound)
            question.answers[row] = make_key(nextafterf(bound, INFINITY), FB_NO_ROW);
    });
}

void search_batch(const fb_metric *metric, Job job, size_t least_splits)
{
    const size_t blocks = divide_up(job.queries.count, QUERIES);
    const size_t splits =
        std::min({std::max(8 * size_t(device().multiprocessors) / blocks, least_splits),
                  divide_up(job.boxes.tiles, job.homes ? BOXED_RUN : 1), MOST_SPLITS});
    const Buffer<Key> partial(job.queries.count * splits * 32);
    job.partial = partial.data();
    Buffer<Key> limits(job.queries.count);
    job.limits = job.boxes.low ? limits.data() : nullptr;
    for (job.done = 0; job.done < job.question.k; job.done += 32) {
        limits.fill_bytes(0xff);
        with_metric(metric, [&](auto id) {
            launch(unfiltered_64x128<id()>, dim3(blocks, splits), THREADS, 0, job);
        });
        for_each(32 * job.queries.count, [=] __device__(size_t thread) {
            const size_t i = thread / 32, k = job.question.k;
            write_least(job.partial + i * splits * 32, splits * 32,
                        job.question.answers + job.queries.rows[i] * k + job.done,
                        min(job.question.k - job.done, 32u));
        });
    }
}

void search_batches(const fb_metric *metric, Job job, RowSet queries, const Homed &homed)
{
    const uint32_t *homes = homed.homes.size() > 0 ? homed.homes.data() : nullptr;
    /* Among leftover queries, boxes leave some blocks far more tiles than others. */
    const size_t least_splits =
        homes && queries.count < job.columns.count / 4 * 3 ? UNEVEN_SPLITS : 1;
    const size_t batch =
        std::min(batch_size(queries.count, least_splits),
                 launch_limit(queries.count, 3 * job.columns.count * job.features));
    for (size_t first = 0; first < queries.count; first += batch) {
        job.queries = queries.part(first, batch);
        job.homes = homes ? homes + first : nullptr;
        job.tethers = job.pivots.gaps ? homed.tethers.data() + first : nullptr;
        poll("search", double(first) / double(queries.count));
        search_batch(metric, job, least_splits);
    }
}

} // namespace

Buffer<uint32_t> nearest_columns(RowSet queries, RowSet columns, size_t features)
{
    Buffer<uint32_t> nearest(queries.count);
    const size_t batch = batch_size(queries.count, 1);
    const Buffer<Key> partial(batch * 32);
    Job job = plain_job({1, false, nullptr}, columns, features);
    job.partial = partial.data();
    for (size_t first = 0; first < queries.count; first += batch) {
        job.queries = queries.part(first, batch);
        launch(unfiltered_64x128<FB_METRIC_euclidean>, divide_up(job.queries.count, QUERIES),
               THREADS, 0, job);
        uint32_t *rows = nearest.data() + first;
        for_each(job.queries.count,
                 [=] __device__(size_t i) { rows[i] = key_row(job.partial[32 * i]); });
    }
    return nearest;
}

void search_and_offer(const Index &index, const Question &question, RowSet queries, RowSet columns,
                      Offers offers)
{
    Job job = plain_job(question, columns, index.features);
    job.offers = offers;
    search_batches(index.metric, job, queries, {});
}

void search_tiles(const Index &index, const Regions *regions, const Question &question,
                  RowSet queries)
{
    Job job = plain_job(question, index.columns(), index.features);
    if (!regions)
        return search_batches(index.metric, job, queries, {});
    job.boxes = region_boxes(*regions);
    job.pivots = pivot_bound(index, *regions);
    job.columns.rows = regions->rows.data();
    const Buffer<uint32_t> groups =
        question.groups ? tile_groups(index, *regions, question.groups) : Buffer<uint32_t>();
    job.groups = groups.data();
    const Homed homed = find_homes(index, *regions, question, queries);
    search_batches(index.metric, job, {queries.values, homed.rows.data(), queries.count}, homed);
    if (question.bounds)
        cut_at_bounds(question, queries);
}

} // namespace fb
