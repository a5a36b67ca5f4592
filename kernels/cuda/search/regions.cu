/* Groups the columns by their nearest pivot, and boxes each tile. The pivots are the first
 * columns, which are a fair sample. */
#include "cuda/runtime/primitives.cuh"
#include "cuda/search/regions.cuh"

#include <algorithm>
#include <numeric>

namespace fb
{
namespace
{

/* Groups of several tiles leave few tiles that straddle two of them. */
constexpr size_t COLUMNS_PER_PIVOT = 4 * TILE, MOST_PIVOTS = 1024;
constexpr int PLACE_BITS = 10;
static_assert(MOST_PIVOTS <= 1 << PLACE_BITS, "places are sorted by that many bits");

RowSet pivots_of(const Index &index)
{
    return index.columns().part(
        0, std::min(round_up(divide_up(index.count, COLUMNS_PER_PIVOT), TILE), MOST_PIVOTS));
}

std::vector<float> pivot_distances(RowSet pivots, size_t features)
{
    const Buffer<float> table(pivots.count * pivots.count);
    float *out = table.data();
    for_each(table.size(), [=] __device__(size_t i) {
        const float *a = pivots.values + pivots.rows[i / pivots.count] * features;
        const float *b = pivots.values + pivots.rows[i % pivots.count] * features;
        float sum = 0;
        for (size_t f = 0; f < features; f++)
            sum += (a[f] - b[f]) * (a[f] - b[f]);
        out[i] = sum;
    });
    std::vector<float> distances(table.size());
    table.copy_to(distances.data(), distances.size());
    return distances;
}

/* The order of Prim's algorithm, which takes all of one cluster before it leaves for the next. */
Buffer<uint32_t> place_pivots(const Index &index)
{
    const RowSet pivots = pivots_of(index);
    const std::vector<float> distances = pivot_distances(pivots, index.features);
    std::vector<uint32_t> order(pivots.count);
    std::iota(order.begin(), order.end(), 0);
    std::vector<float> gaps(pivots.count, INFINITY);
    for (size_t placed = 1; placed < pivots.count; placed++) {
        const float *from_last = &distances[order[placed - 1] * pivots.count];
        size_t next = placed;
        for (size_t i = placed; i < pivots.count; i++) {
            gaps[order[i]] = std::min(gaps[order[i]], from_last[order[i]]);
            next = gaps[order[i]] < gaps[order[next]] ? i : next;
        }
        std::swap(order[placed], order[next]);
    }
    const Buffer<uint32_t> order_buffer(order.data(), order.size());
    Buffer<uint32_t> places(index.rows.rows);
    const uint32_t *pivot = order_buffer.data();
    uint32_t *place = places.data();
    for_each(pivots.count,
             [=] __device__(size_t i) { place[pivots.rows[pivot[i]]] = uint32_t(i); });
    return places;
}

/* For each of `rows`, the place of its nearest pivot. */
Buffer<uint32_t> nearest_pivots(const Index &index, const uint32_t *places, RowSet rows)
{
    Buffer<uint32_t> nearest = nearest_columns(rows, pivots_of(index), index.features);
    uint32_t *pivot = nearest.data();
    for_each(rows.count, [=] __device__(size_t i) { pivot[i] = places[pivot[i]]; });
    return nearest;
}

} // namespace

Regions build_regions(const Index &index)
{
    const size_t tiles = divide_up(index.count, TILE);
    const size_t count = index.count, features = index.features;
    Buffer<uint32_t> places = place_pivots(index);
    const Buffer<uint32_t> pivots = nearest_pivots(index, places.data(), index.columns());
    Regions built = {std::move(places),
                     sort_by_key(pivots.data(), index.kept.data(), count, PLACE_BITS),
                     sort_by_key(pivots.data(), pivots.data(), count, PLACE_BITS),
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
    return built;
}

Boxes region_boxes(const Regions &regions)
{
    return {regions.low.data(), regions.high.data(),
            uint32_t(divide_up(regions.rows.size(), TILE))};
}

Homed find_homes(const Index &index, const Regions &regions, RowSet queries)
{
    const Buffer<uint32_t> pivots = nearest_pivots(index, regions.places.data(), queries);
    Homed homed = {sort_by_key(pivots.data(), queries.rows, queries.count, PLACE_BITS),
                   sort_by_key(pivots.data(), pivots.data(), queries.count, PLACE_BITS)};
    const uint32_t *by_column = regions.pivots.data();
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

Buffer<uint32_t> tile_components(const Index &index, const Regions &regions,
                                 const uint32_t *components)
{
    const size_t count = index.count;
    Buffer<uint32_t> by_tile(divide_up(count, TILE));
    const uint32_t *rows = regions.rows.data();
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
    const Regions regions = build_regions(index);
    const Boxes boxes = region_boxes(regions);
    const size_t features = index.features;
    Buffer<unsigned long long> total(1);
    total.fill_bytes(0);
    unsigned long long *reached = total.data();
    for_each(queries.count * boxes.tiles, [=] __device__(size_t i) {
        const size_t query = queries.rows[i / boxes.tiles];
        const float *const point[] = {queries.values + query * features};
        float floor[] = {0};
        boxes.add_floors(point, 0, features, uint32_t(i % boxes.tiles), floor);
        if (floor[0] <= key_distance(question.answers[(query + 1) * question.k - 1]))
            atomicAdd(reached, 1);
    });
    return double(total.read()) * TILE / double(queries.count);
}

} // namespace fb
