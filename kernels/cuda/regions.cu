/* Groups the columns by their nearest pivot, and boxes each tile. The pivots are the first
 * columns, which are a fair sample. */
#include "cuda/primitives.cuh"
#include "cuda/regions.cuh"

#include <algorithm>

namespace fb
{
namespace
{

/* Groups of several tiles leave few tiles that straddle two of them. */
constexpr size_t COLUMNS_PER_PIVOT = 4 * TILE, MOST_PIVOTS = 1024;

Buffer<uint32_t> nearest_pivots(const Index &index, RowSet rows)
{
    RowSet pivots = index.columns();
    pivots.count = std::min(
        {round_up(divide_up(index.count, COLUMNS_PER_PIVOT), TILE), MOST_PIVOTS, index.count});
    return nearest_columns(rows, pivots, index.features);
}

void build_regions(const Index &index, size_t tiles)
{
    const size_t count = index.count, features = index.features;
    const Buffer<uint32_t> pivots = nearest_pivots(index, index.columns());
    Regions built = {sort_by_key(pivots.data(), index.kept.data(), count),
                     sort_by_key(pivots.data(), pivots.data(), count),
                     Buffer<float>(tiles * features), Buffer<float>(tiles * features)};
    const uint32_t *rows = built.rows.data();
    const float *values = index.values.data();
    float *low = built.low.data(), *high = built.high.data();
    for_each(tiles * features, [=] __device__(size_t i) {
        const size_t tile = i / features, f = i % features;
        float least = INFINITY, most = -INFINITY;
        for (size_t column = tile * TILE; column < min((tile + 1) * TILE, count); column++) {
            const float value = values[rows[column] * features + f];
            least = fminf(least, value);
            most = fmaxf(most, value);
        }
        low[f * tiles + tile] = least;
        high[f * tiles + tile] = most;
    });
    index.regions = std::move(built);
}

} // namespace

Boxes region_boxes(const Index &index)
{
    const size_t tiles = divide_up(index.count, TILE);
    if (index.regions.rows.size() == 0)
        build_regions(index, tiles);
    return {index.regions.low.data(), index.regions.high.data(), uint32_t(tiles)};
}

Homed find_homes(const Index &index, RowSet queries)
{
    const Buffer<uint32_t> pivots = nearest_pivots(index, queries);
    Homed homed = {sort_by_key(pivots.data(), queries.rows, queries.count),
                   sort_by_key(pivots.data(), pivots.data(), queries.count)};
    const uint32_t *by_column = index.regions.pivots.data();
    const size_t count = index.count;
    uint32_t *homes = homed.homes.data();
    for_each(queries.count, [=] __device__(size_t i) {
        size_t first = 0;
        for (size_t last = count - 1; first < last;) {
            const size_t middle = (first + last) / 2;
            if (by_column[middle] < homes[i])
                first = middle + 1;
            else
                last = middle;
        }
        homes[i] = uint32_t(first / TILE);
    });
    return homed;
}

Buffer<uint32_t> tile_components(const Index &index, const uint32_t *components)
{
    const size_t count = index.count;
    Buffer<uint32_t> by_tile(divide_up(count, TILE));
    const uint32_t *rows = index.regions.rows.data();
    uint32_t *shared = by_tile.data();
    for_each(by_tile.size(), [=] __device__(size_t tile) {
        const uint32_t first = components[rows[tile * TILE]];
        uint32_t differences = 0;
        for (size_t column = tile * TILE; column < min((tile + 1) * TILE, count); column++)
            differences |= first ^ components[rows[column]];
        shared[tile] = differences ? FB_NO_ROW : first;
    });
    return by_tile;
}

double columns_in_reach(const Index &index, const Question &question, RowSet queries)
{
    const Boxes boxes = region_boxes(index);
    const size_t features = index.features;
    Buffer<unsigned long long> total(1);
    total.fill_bytes(0);
    unsigned long long *reached = total.data();
    for_each(queries.count * boxes.tiles, [=] __device__(size_t i) {
        const size_t query = queries.rows[i / boxes.tiles];
        const float *const point[] = {queries.values + query * features};
        float floor[] = {0};
        boxes.add_floors(point, features, uint32_t(i % boxes.tiles), floor);
        if (floor[0] <= key_distance(question.answers[(query + 1) * question.k - 1]))
            atomicAdd(reached, 1);
    });
    return double(total.read()) * TILE / double(queries.count);
}

} // namespace fb
