/* Route 3: float32 distances by their definition, 64 queries x 128 columns at a time.
 *
 * A warp has 8 queries and a lane 4 columns, so three loads feed 96 operations. Each query's best
 * 32 keys lie across its warp's lanes; a larger k takes one pass per 32. Cost: 3 n m d. */
#include "cuda/search.cuh"

#include <algorithm>

namespace fb
{
namespace
{

constexpr int WARP_QUERIES = 8, WARPS = 8, QUERIES = WARP_QUERIES * WARPS, THREADS = 32 * WARPS;
constexpr int DEPTH = 16; /* features in shared memory at a time */
constexpr size_t MOST_SPLITS = 32;
constexpr size_t BATCH = size_t(1) << 16;

struct Job {
    Question question;
    RowSet queries, columns;
    size_t features;
    uint32_t done; /* answers that earlier passes wrote */
    Key *partial;  /* [query][split][32] */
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

__global__ void __launch_bounds__(THREADS, 2) unfiltered_64x128(const Job job)
{
    const Question &question = job.question;
    const size_t first_query = size_t(blockIdx.x) * QUERIES;
    const size_t own = first_query + threadIdx.x / 32 * WARP_QUERIES;
    const uint32_t wanted = min(question.k - job.done, 32u);
    Key held[WARP_QUERIES];
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++)
        held[q] = NO_KEY;

    for (size_t first = blockIdx.y * TILE; first < job.columns.count; first += gridDim.y * TILE) {
        float sums[WARP_QUERIES][4] = {};
        measure_tile(job, first_query, first, sums);
#pragma unroll
        for (int q = 0; q < WARP_QUERIES; q++) {
            const float worst = key_distance(__shfl_sync(ALL_LANES, held[q], wanted - 1));
            const float least = fminf(fminf(sums[q][0], sums[q][1]), fminf(sums[q][2], sums[q][3]));
            if (own + q >= job.queries.count || !__any_sync(ALL_LANES, least <= worst))
                continue;
            const uint32_t query = job.queries.rows[own + q];
            const Key start =
                job.done ? question.answers[size_t(query) * question.k + job.done - 1] + 1 : 0;
#pragma unroll
            for (int c = 0; c < 4; c++) {
                const size_t column = first + threadIdx.x % 32 * 4 + c;
                const Key key = column < job.columns.count && sums[q][c] <= worst
                                    ? question.key(query, job.columns.rows[column], sums[q][c])
                                    : NO_KEY;
                insert(held[q], key >= start ? key : NO_KEY, wanted);
            }
        }
    }
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        if (own + q < job.queries.count)
            job.partial[((own + q) * gridDim.y + blockIdx.y) * 32 + threadIdx.x % 32] = held[q];
    }
}

void search_batch(Job job)
{
    const size_t blocks = divide_up(job.queries.count, QUERIES);
    const size_t splits = std::min({divide_up(4 * size_t(device().multiprocessors), blocks),
                                    divide_up(job.columns.count, TILE), MOST_SPLITS});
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

} // namespace

void search_unfiltered(const Index &index, const Question &question, RowSet queries)
{
    for (size_t first = 0; first < queries.count; first += BATCH) {
        phase("unfiltered");
        const RowSet batch = {queries.values, queries.rows + first,
                              std::min(BATCH, queries.count - first)};
        search_batch({question, batch, index.columns(), index.features, 0, nullptr});
    }
}

} // namespace fb
