#include "cuda/tiles/pivots.cuh"

#include "cuda/tiles/tile.cuh"

#include <algorithm>

namespace fb
{
namespace
{

__global__ void __launch_bounds__(THREADS, 2)
    gaps_64x128(RowSet pivots, RowSet columns, size_t features, uint32_t first_tile,
                Lengths lengths, float *gaps)
{
    const size_t tile = first_tile + blockIdx.x, tiles = (columns.count + TILE - 1) / TILE;
    float sums[WARP_QUERIES][4] = {};
    measure_tile<FB_METRIC_euclidean>(pivots, blockIdx.y * QUERIES, columns, tile * TILE, features,
                                      true, sums);
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        float least = fminf(fminf(sums[q][0], sums[q][1]), fminf(sums[q][2], sums[q][3]));
        for (int offset = 1; offset < 32; offset *= 2)
            least = fminf(least, __shfl_xor_sync(ALL_LANES, least, offset));
        const size_t place = blockIdx.y * QUERIES + threadIdx.x / 32 * WARP_QUERIES + q;
        if (threadIdx.x % 32 == 0 && place < pivots.count)
            gaps[place * tiles + tile] = lengths.least_length(least);
    }
}

} // namespace

Buffer<float> measure_gaps(const Index &index, const Regions &regions)
{
    const RowSet pivots = {index.values, regions.pivots.data(), regions.pivots.size()},
                 columns = {index.values, regions.rows.data(), index.count};
    const size_t tiles = divide_up(index.count, TILE);
    const size_t batch = launch_limit(tiles, 3 * TILE * pivots.count * index.features);
    Buffer<float> gaps(pivots.count * tiles);
    for (size_t first = 0; first < tiles; first += batch)
        launch(gaps_64x128, dim3(std::min(batch, tiles - first), divide_up(pivots.count, QUERIES)),
               THREADS, 0, pivots, columns, index.features, uint32_t(first),
               Lengths::of(index.features), gaps.data());
    return gaps;
}

PivotBound pivot_bound(const Index &index, const Regions &regions)
{
    return {regions.gaps.size() > 0 ? regions.gaps.data() : nullptr,
            uint32_t(divide_up(index.count, TILE)), Lengths::of(index.features)};
}

Buffer<Tether> tether(const Index &index, const Regions &regions, RowSet queries,
                      const uint32_t *keys, int shift)
{
    Buffer<Tether> buffer(queries.count);
    Tether *tethers = buffer.data();
    const uint32_t *pivots = regions.pivots.data();
    const float *values = index.values;
    const size_t features = index.features;
    const Lengths lengths = Lengths::of(features);
    /* A warp a query. */
    for_each(32 * queries.count, [=] __device__(size_t thread) {
        const size_t i = thread / 32;
        const uint32_t place = keys[i] >> shift;
        const float *own = queries.values + queries.rows[i] * features,
                    *pivot = values + pivots[place] * features;
        float sum = 0;
        for (size_t f = thread % 32; f < features; f += 32)
            sum += (own[f] - pivot[f]) * (own[f] - pivot[f]);
        sum = warp_sum(sum);
        if (thread % 32 == 0)
            tethers[i] = {place, lengths.most_length(sum)};
    });
    return buffer;
}

} // namespace fb
