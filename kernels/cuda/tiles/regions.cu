/* Groups the columns by their nearest pivot, and boxes each tile. The pivots are the first
 * columns, which are a fair sample. Within a group, columns are sorted by the size of their largest
 * difference from the pivot and by its feature, so that a few wild ones spoil few boxes. */
#include "cuda/runtime/primitives.cuh"
#include "cuda/tiles/regions.cuh"
#include "cuda/tiles/unfiltered.cuh"

#include <algorithm>
#include <numeric>

namespace fb
{
namespace
{

/* Groups of several tiles leave few tiles that straddle two of them. */
constexpr size_t COLUMNS_PER_PIVOT = 4 * TILE, MOST_PIVOTS = 1024;
constexpr int PLACE_BITS = 10, SIZE_BITS = 6, FEATURE_BITS = 10;
constexpr int KEY_BITS = PLACE_BITS + SIZE_BITS + FEATURE_BITS;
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
void place_pivots(const Index &index, Regions &built)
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
    built.places = Buffer<uint32_t>(index.rows.rows);
    built.pivots = Buffer<uint32_t>(pivots.count);
    const uint32_t *pivot = order_buffer.data();
    uint32_t *places = built.places.data(), *rows = built.pivots.data();
    for_each(pivots.count, [=] __device__(size_t i) {
        rows[i] = pivots.rows[pivot[i]];
        places[rows[i]] = uint32_t(i);
    });
}

/* For each of `rows`, what it is sorted by. */
Buffer<uint32_t> region_keys(const Index &index, const uint32_t *places, RowSet rows)
{
    Buffer<uint32_t> nearest = nearest_columns(rows, pivots_of(index), index.features);
    uint32_t *keys = nearest.data();
    const float *values = index.values;
    const size_t features = index.features;
    for_each(rows.count, [=] __device__(size_t i) {
        const float *own = rows.values + rows.rows[i] * features,
                    *pivot = values + keys[i] * features;
        float most = 0;
        uint32_t feature = 0;
        for (uint32_t f = 0; f < features; f++) {
            feature = fabsf(own[f] - pivot[f]) > most ? f % (1 << FEATURE_BITS) : feature;
            most = fmaxf(most, fabsf(own[f] - pivot[f]));
        }
        const uint32_t size = __float_as_uint(most) >> (31 - SIZE_BITS);
        keys[i] = (places[keys[i]] << SIZE_BITS | size) << FEATURE_BITS | feature;
    });
    return nearest;
}

/* A row that is no column gets the first pivot, which is valid for any. */
void remember_keys(const Index &index, Regions &built)
{
    built.row_keys = Buffer<uint32_t>(index.rows.rows);
    built.row_keys.fill_bytes(0);
    const uint32_t *rows = built.rows.data(), *keys = built.keys.data();
    uint32_t *by_row = built.row_keys.data();
    for_each(index.count, [=] __device__(size_t i) { by_row[rows[i]] = keys[i]; });
}

Buffer<uint32_t> query_keys(const Index &index, const Regions &regions, const Question &question,
                            RowSet queries)
{
    if (!question.own_rows)
        return region_keys(index, regions.places.data(), queries);
    Buffer<uint32_t> buffer(queries.count);
    const uint32_t *by_row = regions.row_keys.data();
    uint32_t *keys = buffer.data();
    for_each(queries.count, [=] __device__(size_t i) { keys[i] = by_row[queries.rows[i]]; });
    return buffer;
}

void enclose_tiles(const Index &index, Regions &built)
{
    const size_t count = index.count, features = index.features, tiles = divide_up(count, TILE);
    built.low = Buffer<float>(tiles * features);
    built.high = Buffer<float>(tiles * features);
    const uint32_t *rows = built.rows.data();
    const float *values = index.values;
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
    built.least_rows = Buffer<uint32_t>(tiles);
    built.least_rows.fill_bytes(0xff);
    uint32_t *least_rows = built.least_rows.data();
    for_each(count, [=] __device__(size_t column) {
        atomicMin(&least_rows[column / TILE], rows[column]);
    });
}

Homed find_own_homes(const Index &index, const Regions &regions, RowSet queries)
{
    const Buffer<uint32_t> tile_buffer(queries.count);
    uint32_t *tiles = tile_buffer.data();
    const uint32_t *places = regions.places.data();
    for_each(queries.count,
             [=] __device__(size_t i) { tiles[i] = places[queries.rows[i]] / TILE; });
    const int bits = bits_for(index.count / TILE + 2);
    return {sort_by_key(tiles, queries.rows, queries.count, bits),
            sort_by_key(tiles, tiles, queries.count, bits),
            {}};
}

} // namespace

Regions build_regions(const Index &index)
{
    Regions built;
    place_pivots(index, built);
    const Buffer<uint32_t> keys = region_keys(index, built.places.data(), index.columns());
    built.rows = sort_by_key(keys.data(), index.kept.data(), index.count, KEY_BITS);
    built.keys = sort_by_key(keys.data(), keys.data(), index.count, KEY_BITS);
    remember_keys(index, built);
    enclose_tiles(index, built);
    if (index.metric == FB_EUCLIDEAN)
        built.gaps = measure_gaps(index, built);
    return built;
}

Regions regions_in_order(const Index &index, Buffer<uint32_t> rows)
{
    Regions built;
    built.places = Buffer<uint32_t>(index.rows.rows);
    built.rows = std::move(rows);
    const uint32_t *row_at = built.rows.data();
    uint32_t *places = built.places.data();
    for_each(index.count,
             [=] __device__(size_t place) { places[row_at[place]] = uint32_t(place); });
    enclose_tiles(index, built);
    return built;
}

Boxes region_boxes(const Regions &regions)
{
    return {regions.low.data(), regions.high.data(), regions.least_rows.data(),
            uint32_t(divide_up(regions.rows.size(), TILE))};
}

Homed find_homes(const Index &index, const Regions &regions, const Question &question,
                 RowSet queries)
{
    if (regions.keys.size() == 0)
        return find_own_homes(index, regions, queries);
    const Buffer<uint32_t> keys = query_keys(index, regions, question, queries);
    Homed homed = {sort_by_key(keys.data(), queries.rows, queries.count, KEY_BITS),
                   sort_by_key(keys.data(), keys.data(), queries.count, KEY_BITS),
                   {}};
    if (regions.gaps.size() > 0)
        homed.tethers = tether(index, regions, {queries.values, homed.rows.data(), queries.count},
                               homed.homes.data(), SIZE_BITS + FEATURE_BITS);
    const uint32_t *by_column = regions.keys.data();
    const size_t count = index.count;
    uint32_t *homes = homed.homes.data();
    for_each(queries.count, [=] __device__(size_t i) {
        size_t first = 0;
        for (size_t last = count - 1; first < last;) {
            const size_t middle = (first + last) / 2;
            if (by_column[middle] >> FEATURE_BITS < homes[i] >> FEATURE_BITS)
                first = middle + 1;
            else
                last = middle;
        }
        homes[i] = uint32_t(first / TILE);
    });
    return homed;
}

Buffer<uint32_t> tile_groups(const Index &index, const Regions &regions, const uint32_t *groups)
{
    const size_t count = index.count;
    Buffer<uint32_t> by_tile(divide_up(count, TILE));
    const uint32_t *rows = regions.rows.data();
    uint32_t *shared = by_tile.data();
    for_each(by_tile.size(), [=] __device__(size_t tile) {
        const uint32_t first = groups[rows[tile * TILE]];
        uint32_t differences = 0;
        for (size_t column = tile * TILE; column < min((tile + 1) * TILE, count); column++)
            differences |= first ^ groups[rows[column]];
        shared[tile] = differences ? FB_NO_ROW : first;
    });
    return by_tile;
}

double columns_in_reach(const Index &index, const Regions &regions, const Question &question,
                        RowSet queries)
{
    const Boxes boxes = region_boxes(regions);
    const size_t features = index.features;
    Buffer<unsigned long long> total(1);
    total.fill_bytes(0);
    unsigned long long *reached = total.data();
    const Buffer<uint32_t> by_tile =
        question.groups ? tile_groups(index, regions, question.groups) : Buffer<uint32_t>();
    const uint32_t *groups = by_tile.data();
    const Homed homed = find_homes(index, regions, question, queries);
    const uint32_t *rows = homed.rows.data();
    const Tether *tethers = homed.tethers.data();
    const PivotBound pivots = pivot_bound(index, regions);
    for_each(queries.count * boxes.tiles, [=] __device__(size_t i) {
        const size_t query = rows[i / boxes.tiles];
        const uint32_t tile = uint32_t(i % boxes.tiles);
        const float reach = question.bounds
                                ? question.bounds[question.barred[query]]
                                : key_distance(question.answers[(query + 1) * question.k - 1]);
        if ((groups && groups[tile] == question.barred[query]) ||
            (pivots.gaps && pivots.floor(tethers[i / boxes.tiles], tile) > reach))
            return;
        const float *const point[] = {queries.values + query * features};
        float floor[] = {0};
        boxes.add_floors<FB_METRIC_euclidean>(point, 0, features, tile, floor);
        if (floor[0] <= reach)
            atomicAdd(reached, 1);
    });
    return double(total.read()) * TILE / double(queries.count);
}

} // namespace fb
