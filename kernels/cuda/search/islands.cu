/* Half precision cannot tell an island's rows apart from the index's centre, but it can from their
 * own. So an island gets an index of its own for one call.
 *
 * The columns are counted by their distance from one query, in powers of two. If none lies between
 * `shore` / 16 and `shore`, the nearer ones are an island. A query within `shore` / 16 is then at
 * least 9/16 of `shore` from all other columns, so an answer under half of `shore` is final. */
#include "cuda/search/islands.cuh"

#include "cuda/search/measure.cuh"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fb
{
namespace
{

constexpr int POWERS = 256, GAP = 4;
constexpr int LEAST_POWER = 32; /* keeps the shore well clear of underflow */
constexpr size_t LEAST_ISLAND = 4096, LEAST_PAIRS = 50000000, MOST_MISSES = 2;

Buffer<float> distances_from(const float *values, const uint32_t *row, RowSet rows, size_t features)
{
    Buffer<float> buffer(rows.count);
    float *distances = buffer.data();
    for_each(rows.count, [=] __device__(size_t i) {
        distances[i] = exact_distance<1>(values + *row * features,
                                         rows.values + rows.rows[i] * features, features);
    });
    return buffer;
}

/* The distance at which the first wide gap after `least` columns ends; 0 if there is none. */
float find_shore(const Buffer<float> &distances, size_t least)
{
    constexpr int COPIES = 8; /* of each counter, so that fewer threads wait for one */
    Buffer<uint32_t> buffer(POWERS * COPIES);
    buffer.fill_bytes(0);
    uint32_t *counts = buffer.data(), found[POWERS][COPIES];
    const float *values = distances.data();
    for_each(distances.size(), [=] __device__(size_t i) {
        atomicAdd(&counts[(__float_as_uint(values[i]) >> 23) % POWERS * COPIES + i % COPIES], 1);
    });
    buffer.copy_to(found[0], buffer.size());
    size_t within = 0;
    for (int power = 0, last = 0; power < POWERS - 1; power++) {
        const size_t count = std::accumulate(found[power], found[power] + COPIES, size_t(0));
        if (count == 0)
            continue;
        if (within >= least && power > last + GAP && power >= LEAST_POWER)
            return std::ldexp(1.0f, power - 127);
        within += count;
        last = power;
    }
    return 0;
}

/* Adds the rows on the island to `near`, and the others to `far` if that is given. */
void sort_out(RowSet rows, const float *distances, float shore, RowList::Target near,
              RowList::Target far)
{
    for_each(rows.count, [=] __device__(size_t i) {
        if (distances[i] < shore / (1 << GAP))
            near.add(rows.rows[i]);
        else if (far.rows)
            far.add(rows.rows[i]);
    });
}

void answer_on_island(Search &search, RowList columns, float shore, const Question question,
                      RowSet queries, RowList::Target left)
{
    const Index &index = search.index;
    Index island = {};
    static_cast<fb_index &>(island) = index;
    island.values = index.values;
    island.features = index.features;
    island.steps = index.steps;
    island.count = columns.count.read();
    island.kept = std::move(columns.rows);
    island.kernel = index.kernel;
    round_columns(island);
    Search inner = {island};
    answer(inner, question, nullptr, queries);
    search.note(Route::ISLANDS);
    for_each(queries.count, [=] __device__(size_t i) {
        if (!(key_distance(question.answers[(size_t(queries.rows[i]) + 1) * question.k - 1]) <
              shore / 2))
            left.add(queries.rows[i]);
    });
}

void pass_on(RowSet queries, RowList::Target left)
{
    for_each(queries.count, [=] __device__(size_t i) { left.add(queries.rows[i]); });
}

} // namespace

void answer_on_islands(Search &search, const Question &question, RowSet queries,
                       RowList::Target left)
{
    const Index &index = search.index;
    const size_t least_pairs = index.start == Start::ISLANDS ? 1 : LEAST_PAIRS;
    RowList waiting(0);
    for (size_t misses = 0; misses < MOST_MISSES && queries.count * index.count >= least_pairs;) {
        phase("islands");
        const uint32_t *scout = queries.rows + misses * queries.count / MOST_MISSES;
        const Buffer<float> to_columns =
            distances_from(queries.values, scout, index.columns(), index.features);
        const float shore = find_shore(to_columns, std::max(LEAST_ISLAND, 2 * size_t(question.k)));
        if (shore == 0) {
            misses++;
            continue;
        }
        RowList columns(index.count), on_island(queries.count), others(queries.count);
        sort_out(index.columns(), to_columns.data(), shore, columns.target(), {});
        sort_out(queries, distances_from(queries.values, scout, queries, index.features).data(),
                 shore, on_island.target(), others.target());
        const RowSet asking = on_island.read(queries.values);
        const size_t size = columns.count.read(), bytes = 4 * size * index.steps * STEP;
        if (asking.count * size < least_pairs || available_up_to(bytes) < bytes) {
            misses++;
            continue;
        }
        answer_on_island(search, std::move(columns), shore, question, asking, left);
        waiting = std::move(others);
        queries = waiting.read(queries.values);
    }
    pass_on(queries, left);
}

} // namespace fb
