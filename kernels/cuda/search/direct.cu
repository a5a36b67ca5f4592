/* The route for a query or two, whose time is that of its launches and of reading the rows once. */
#include "cuda/search/measure.cuh"
#include "cuda/search/search.cuh"

namespace fb
{
namespace
{

constexpr int DIRECT_WARPS = 32;

template <int WIDTH>
__global__ void measure_all(Question question, RowSet queries, RowSet columns, size_t features,
                            Key *keys)
{
    const size_t c = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (c >= columns.count)
        return;
    const uint32_t query = queries.rows[blockIdx.y], row = columns.rows[c];
    const float distance = exact_distance<WIDTH>(queries.values + query * features,
                                                 columns.values + row * features, features);
    keys[blockIdx.y * columns.count + c] = question.key(query, row, distance);
}

/* One block a query: each warp finds the least of its keys, and the first the least of those. */
__global__ void __launch_bounds__(32 * DIRECT_WARPS)
    keep_least(Question question, RowSet queries, size_t count, const Key *keys)
{
    constexpr int AHEAD = 8;
    __shared__ Key lists[DIRECT_WARPS][32];
    const uint32_t lane = threadIdx.x % 32;
    Key held = NO_KEY;
    for (size_t first = 0; first < count; first += AHEAD * 32 * DIRECT_WARPS) {
        Key loaded[AHEAD];
#pragma unroll
        for (int i = 0; i < AHEAD; i++) {
            const size_t c = first + i * 32 * DIRECT_WARPS + threadIdx.x;
            loaded[i] = c < count ? keys[blockIdx.x * count + c] : NO_KEY;
        }
#pragma unroll
        for (int i = 0; i < AHEAD; i++)
            insert(held, loaded[i], question.k);
    }
    lists[threadIdx.x / 32][lane] = held;
    __syncthreads();
    if (threadIdx.x >= 32)
        return;
    for (int warp = 1; warp < DIRECT_WARPS; warp++)
        insert(held, lists[warp][lane], question.k);
    if (lane < question.k)
        question.answers[size_t(queries.rows[blockIdx.x]) * question.k + lane] = held;
}

} // namespace

void answer_directly(const Index &index, const Question &question, RowSet queries)
{
    const Buffer<Key> keys(queries.count * index.count);
    with_load_width(index.features, [&](auto width) {
        launch(measure_all<width()>, dim3(divide_up(index.count, 64), queries.count), 64, 0,
               question, queries, index.columns(), index.features, keys.data());
    });
    launch(keep_least, queries.count, 32 * DIRECT_WARPS, 0, question, queries, index.count,
           keys.data());
}

} // namespace fb
