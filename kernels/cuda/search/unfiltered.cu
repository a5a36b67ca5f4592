/* Route 3: float32 distances by their definition, 64 queries x 128 columns at a time.
 *
 * A warp has 8 queries and a lane 4 columns, so three loads feed 96 operations. Each query's best
 * 32 keys lie across its warp's lanes; a larger k takes one pass per 32. Cost: 3 n m d, less
 * the tiles whose boxes lie beyond all 64 queries' reach. */
#include "cuda/search/regions.cuh"
#include "cuda/search/search.cuh"

#include <algorithm>

namespace fb
{
namespace
{

constexpr int WARP_QUERIES = 8, WARPS = 8, QUERIES = WARP_QUERIES * WARPS, THREADS = 32 * WARPS;
constexpr int DEPTH = 16; /* features in shared memory at a time */
constexpr size_t MOST_SPLITS = 32;
constexpr size_t MOST_BATCH = size_t(1) << 18, LEAST_BATCH = 4096;
constexpr size_t LEAST_FOR_BOXES = 1000; /* queries, and columns */

struct Job {
    Question question;
    RowSet queries, columns;
    size_t features;
    Boxes boxes;
    const uint32_t *homes;      /* by query, with boxes */
    const uint32_t *components; /* by tile, with boxes, for OUTSIDE */
    uint32_t done;              /* answers that earlier passes wrote */
    Key *partial;               /* [query][split][32] */
};

/* Copies DEPTH features of COUNT rows, transposed. What does not exist is zero, and adds nothing.
 */
template <int COUNT>
__device__ void load_tile(float (&tile)[DEPTH][COUNT + 4], RowSet rows, size_t first,
                          size_t features, size_t first_feature)
{
    const size_t f = first_feature + threadIdx.x % DEPTH;
#pragma unroll
    for (int i = threadIdx.x / DEPTH; i < COUNT; i += THREADS / DEPTH) {
        const bool present = first + i < rows.count && f < features;
        tile[threadIdx.x % DEPTH][i] =
            present ? rows.values[rows.rows[first + i] * features + f] : 0;
    }
}

/* Inserts each lane's key into the list that the warp holds in `held`, least in lane 0. */
__device__ void insert(Key &held, Key key, uint32_t wanted)
{
    const int lane = threadIdx.x % 32;
    for (uint32_t lanes = __ballot_sync(ALL_LANES, key < __shfl_sync(ALL_LANES, held, wanted - 1));
         lanes; lanes &= lanes - 1) {
        const Key entering = __shfl_sync(ALL_LANES, key, __ffs(lanes) - 1);
        const Key before = __shfl_up_sync(ALL_LANES, held, 1);
        if (entering < held)
            held = lane > 0 && entering < before ? before : entering;
    }
}

__device__ __forceinline__ void measure_tile(const Job &job, size_t first_query,
                                             size_t first_column, float (&sums)[WARP_QUERIES][4])
{
    __shared__ alignas(16) float queries[DEPTH][QUERIES + 4], columns[DEPTH][TILE + 4];
    for (size_t first = 0; first < job.features; first += DEPTH) {
        __syncthreads();
        load_tile<QUERIES>(queries, job.queries, first_query, job.features, first);
        load_tile<TILE>(columns, job.columns, first_column, job.features, first);
        __syncthreads();
#pragma unroll 4
        for (int f = 0; f < DEPTH; f++) {
#pragma unroll
            for (int q = 0; q < WARP_QUERIES; q++) {
#pragma unroll
                for (int c = 0; c < 4; c++) {
                    const float difference = queries[f][threadIdx.x / 32 * WARP_QUERIES + q] -
                                             columns[f][threadIdx.x % 32 * 4 + c];
                    sums[q][c] = __fadd_rn(sums[q][c], __fmul_rn(difference, difference));
                }
            }
        }
    }
}

/* A warp's queries. Those past the end repeat the last one. */
struct Asking {
    uint32_t rows[WARP_QUERIES];
    Key held[WARP_QUERIES];
    uint32_t wanted;

    __device__ float worst(int q) const
    {
        return key_distance(__shfl_sync(ALL_LANES, held[q], wanted - 1));
    }
};

__device__ __forceinline__ void take_tile(const Job &job, Asking &asking, size_t tile)
{
    const Question &question = job.question;
    float sums[WARP_QUERIES][4] = {};
    measure_tile(job, size_t(blockIdx.x) * QUERIES, tile * TILE, sums);
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        const float worst = asking.worst(q);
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
    }
}

/* Each query's floor for one tile; NaN, which is within no reach, where it needs nothing. */
__device__ __forceinline__ void find_floors(const Job &job, const Asking &asking, uint32_t tile,
                                            float (&floors)[WARP_QUERIES])
{
    constexpr size_t BETWEEN_CHECKS = 8;
    const float *points[WARP_QUERIES];
    float reach[WARP_QUERIES];
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        points[q] = job.queries.values + asking.rows[q] * job.features;
        floors[q] = 0;
        reach[q] = asking.worst(q);
        if (job.components) {
            const uint32_t component = job.question.components[asking.rows[q]];
            floors[q] = component == job.components[tile] ? NAN : 0;
            reach[q] = fminf(reach[q], job.question.bounds[component]);
        }
    }
    for (size_t first = 0; job.boxes.low && first < job.features; first += BETWEEN_CHECKS) {
        job.boxes.add_floors(points, first, min(first + BETWEEN_CHECKS, job.features), tile,
                             floors);
        bool needed = false;
#pragma unroll
        for (int q = 0; q < WARP_QUERIES; q++) {
            floors[q] = floors[q] <= reach[q] ? floors[q] : NAN;
            needed |= floors[q] <= reach[q];
        }
        if (!__any_sync(ALL_LANES, needed))
            break;
    }
}

/* The lanes whose tile any query of the block still needs. */
__device__ __forceinline__ uint32_t vote(const Asking &asking, const float (&floors)[WARP_QUERIES])
{
    __shared__ uint32_t ballots[WARPS];
    bool needed = false;
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++)
        needed |= floors[q] <= asking.worst(q);
    const uint32_t ballot = __ballot_sync(ALL_LANES, needed);
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        ballots[threadIdx.x / 32] = ballot;
    __syncthreads();
    uint32_t lanes = 0;
    for (int warp = 0; warp < WARPS; warp++)
        lanes |= ballots[warp];
    return lanes;
}

/* Goes round the tiles from the block's home, 32 at a time: one for each lane to judge. */
__global__ void __launch_bounds__(THREADS, 2) unfiltered_64x128(const Job job)
{
    const size_t first_query = size_t(blockIdx.x) * QUERIES;
    const size_t own = first_query + threadIdx.x / 32 * WARP_QUERIES;
    const uint32_t lane = threadIdx.x % 32, tiles = job.boxes.tiles;
    const uint32_t home = job.homes ? job.homes[first_query] : 0;
    Asking asking;
    asking.wanted = min(job.question.k - job.done, 32u);
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        asking.rows[q] = job.queries.rows[min(own + q, job.queries.count - 1)];
        /* No key is less than zero, so a repeat takes nothing. */
        asking.held[q] = own + q < job.queries.count ? NO_KEY : 0;
    }
    for (uint32_t first = blockIdx.y; first < tiles; first += 32 * gridDim.y) {
        const uint32_t place = first + lane * gridDim.y, tile = (home + place) % tiles;
        float floors[WARP_QUERIES];
        find_floors(job, asking, tile, floors);
        for (uint32_t waiting = __ballot_sync(ALL_LANES, place < tiles);
             (waiting &= vote(asking, floors)) != 0; waiting &= waiting - 1)
            take_tile(job, asking, __shfl_sync(ALL_LANES, tile, __ffs(waiting) - 1));
    }
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        if (own + q < job.queries.count)
            job.partial[((own + q) * gridDim.y + blockIdx.y) * 32 + lane] = asking.held[q];
    }
}

/* Queries at a time: their lists take at most half of the memory that is left. */
size_t batch_size(size_t queries)
{
    constexpr size_t BYTES = 2 * 32 * sizeof(Key);
    return std::max(available_up_to(std::min(queries, MOST_BATCH) * BYTES) / BYTES, LEAST_BATCH);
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
        const float bound = question.bounds[question.components[row]];
        if (key_distance(question.answers[row]) > bound)
            question.answers[row] = make_key(nextafterf(bound, INFINITY), FB_NO_ROW);
    });
}

void search_batch(Job job)
{
    const size_t blocks = divide_up(job.queries.count, QUERIES);
    const size_t splits = std::min({divide_up(4 * size_t(device().multiprocessors), blocks),
                                    size_t(job.boxes.tiles), MOST_SPLITS});
    const Buffer<Key> partial(job.queries.count * splits * 32);
    job.partial = partial.data();
    for (job.done = 0; job.done < job.question.k; job.done += 32) {
        launch(unfiltered_64x128, dim3(blocks, splits), THREADS, 0, job);
        for_each(32 * job.queries.count, [=] __device__(size_t thread) {
            const size_t i = thread / 32, k = job.question.k;
            write_least(job.partial + i * splits * 32, splits * 32,
                        job.question.answers + job.queries.rows[i] * k + job.done,
                        min(job.question.k - job.done, 32u));
        });
    }
}

void search_batches(Job job, RowSet queries, const uint32_t *homes)
{
    const size_t batch = batch_size(queries.count);
    for (size_t first = 0; first < queries.count; first += batch) {
        job.queries = queries.part(first, batch);
        job.homes = homes ? homes + first : nullptr;
        search_batch(job);
    }
}

} // namespace

Buffer<uint32_t> nearest_columns(RowSet queries, RowSet columns, size_t features)
{
    Buffer<uint32_t> nearest(queries.count);
    const size_t batch = batch_size(queries.count);
    const Buffer<Key> partial(batch * 32);
    Job job =
        plain_job({Kind::NEAREST, 1, false, nullptr, nullptr, nullptr, nullptr}, columns, features);
    job.partial = partial.data();
    for (size_t first = 0; first < queries.count; first += batch) {
        job.queries = queries.part(first, batch);
        launch(unfiltered_64x128, divide_up(job.queries.count, QUERIES), THREADS, 0, job);
        uint32_t *rows = nearest.data() + first;
        for_each(job.queries.count,
                 [=] __device__(size_t i) { rows[i] = key_row(job.partial[32 * i]); });
    }
    return nearest;
}

void search_unfiltered(const Index &index, const Question &question, RowSet queries)
{
    if (queries.count == 0)
        return;
    phase("unfiltered");
    Job job = plain_job(question, index.columns(), index.features);
    if (std::min(queries.count, index.count) < LEAST_FOR_BOXES)
        return search_batches(job, queries, nullptr);

    const Regions regions = build_regions(index);
    job.boxes = region_boxes(regions);
    job.columns.rows = regions.rows.data();
    const bool outside = question.kind == Kind::OUTSIDE;
    const Buffer<uint32_t> components =
        outside ? tile_components(index, regions, question.components) : Buffer<uint32_t>();
    job.components = components.data();
    const Homed homed = find_homes(index, regions, queries);
    search_batches(job, {queries.values, homed.rows.data(), queries.count}, homed.homes.data());
    if (outside)
        cut_at_bounds(question, queries);
}

} // namespace fb
