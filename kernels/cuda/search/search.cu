/* Sends queries down the routes, in batches that fit the GPU. */
#include "cuda/search/search.cuh"

#include "cuda/search/batch.cuh"
#include "cuda/search/islands.cuh"
#include "cuda/tiles/regions.cuh"
#include "cuda/tiles/unfiltered.cuh"
#include "cuda/tree/tree.cuh"

#include <algorithm>

namespace fb
{
namespace
{

constexpr size_t PILOT_ROWS = 1024, LEAST_PILOTED = 8 * PILOT_ROWS;
constexpr size_t MOST_BATCH_BYTES = size_t(640) << 20;
constexpr size_t LEAST_FOR_BOXES = 1000; /* queries, and columns */
constexpr size_t MOST_DIRECT_QUERIES = 4, MOST_DIRECT_VALUES = size_t(1) << 27;

/* What the routes cost, in pairs measured by route 3. */
constexpr double FILTERED_PAIR = 0.05, CANDIDATE = 24, WASTE_IN_TILES = 1.5;

/* The index's, or else the call's own; NULL if they would not pay. */
const Regions *find_regions(Search &search, size_t queries)
{
    const Index &index = search.index;
    if (search.order.size() > 0)
        search.regions = regions_in_order(index, std::move(search.order));
    if (search.regions.rows.size() > 0)
        return &search.regions;
    if (index.regions.rows.size() > 0)
        return queries >= LEAST_FOR_BOXES / 8 ? &index.regions : nullptr;
    if (index.start == Start::UNFILTERED || std::min(queries, index.count) < LEAST_FOR_BOXES)
        return nullptr;
    search.regions = build_regions(index);
    return &search.regions;
}

void answer_in_regions(Search &search, const Regions *regions, const Question &question,
                       RowSet queries)
{
    phase("unfiltered");
    search.note(Route::UNFILTERED);
    search_tiles(search.index, regions, question, queries);
}

void answer_unfiltered(Search &search, const Question &question, RowSet queries)
{
    if (queries.count == 0)
        return;
    phase("unfiltered");
    answer_in_regions(search, find_regions(search, queries.count), question, queries);
}

/* For queries that the filter cannot serve. A search outside a component seldom ends on its island.
 */
void answer_unresolved(Search &search, const Question &question, RowSet queries)
{
    if (question.bounds || queries.count == 0)
        return answer_unfiltered(search, question, queries);
    const RowList left(queries.count);
    answer_on_islands(search, question, queries, left.target());
    answer_unfiltered(search, question, left.read(queries.values));
}

/* How many of `rows` to take at once. */
size_t batch_rows(size_t rows, size_t row_bytes)
{
    const size_t wanted = std::min(round_up(rows, BLOCK_ROWS) * row_bytes, MOST_BATCH_BYTES);
    const size_t available = available_up_to(wanted);
    const size_t usable = available < wanted ? available / 4 * 3 : wanted;
    return std::max(usable / row_bytes / BLOCK_ROWS, size_t(1)) * BLOCK_ROWS;
}

template <typename Work>
void for_each_batch(const Index &index, const Question &question, RowSet queries,
                    const Limiting &limiting, Work work)
{
    const size_t size = batch_rows(queries.count, limiting.bytes_per_row(index));
    for (size_t first = 0; first < queries.count; first += size) {
        poll("search", double(first) / double(queries.count));
        const RowSet rows = queries.part(first, size);
        const Rounded rounded = round_rows(index, rows);
        Batch batch(index.kernel, index, question, rows, rounded);
        work(batch);
    }
}

/* With too few columns to sample, both routes are one. */
void note_filter(Search &search, const Limiting &limiting)
{
    search.note(limiting.is_sampled(search.index) ? Route::GUESSED : Route::SURE);
}

void collect(Search &search, const Question &question, RowSet queries, const Limiting &limiting,
             Leftovers leftovers)
{
    note_filter(search, limiting);
    for_each_batch(search.index, question, queries, limiting, [&](Batch &batch) {
        batch.run(limiting, Pass::COLLECT, {0, 1}, leftovers);
    });
}

/* Answers a few queries by route 2, and tells whether it is the cheaper one for others like them.
 */
bool pilot_favours_filter(Search &search, const Question &question, RowSet pilot,
                          const Limiting &limiting)
{
    const RowList left(pilot.count);
    Buffer<uint32_t> admitted(1);
    admitted.fill_bytes(0);
    collect(search, question, pilot, limiting, {left.target(), admitted.data()});
    const RowSet overflowed = left.read(pilot.values);
    answer_unfiltered(search, question, overflowed);
    const double candidates = double(admitted.read()) / double(pilot.count);
    if (candidates < double(limiting.capacity) / 8)
        return true;
    const Regions *regions = find_regions(search, pilot.count);
    const double reached = regions ? columns_in_reach(search.index, *regions, question, pilot)
                                   : double(search.index.count);
    const double unfiltered = WASTE_IN_TILES * double(divide_up(question.k, 32)) * reached;
    return FILTERED_PAIR * double(search.index.count) + CANDIDATE * candidates <
           unfiltered * (1 - double(overflowed.count) / double(pilot.count));
}

/* Takes the queries down the route of `limiting`, and what it leaves down the later ones. */
void answer_from(Search &search, const Question &question, RowSet queries, const Limiting &limiting)
{
    const Index &index = search.index;
    if (queries.count == 0)
        return;
    if (limiting.sample == index.count && queries.count >= LEAST_PILOTED) {
        const bool filters =
            pilot_favours_filter(search, question, queries.part(0, PILOT_ROWS), limiting);
        queries = queries.part(PILOT_ROWS, queries.count);
        if (!filters)
            return answer_unresolved(search, question, queries);
    }
    const RowList left(queries.count);
    collect(search, question, queries, limiting, {left.target()});
    if (limiting.is_sampled(index))
        answer_from(search, question, left.read(queries.values), sure_limiting(index, question.k));
    else
        answer_unresolved(search, question, left.read(queries.values));
}

Limiting first_limiting(const Index &index, uint32_t k, bool may_guess)
{
    return index.start == Start::SURE ? sure_limiting(index, k)
                                      : sampled_limiting(index, k, may_guess);
}

/* From a seed pass over all columns: a floor for each row, and a ceiling for its component. */
void bound_outside(const Bound bound, const Question question, const Collected seed)
{
    /* A warp a row. */
    for_each(32 * seed.queries.count, [=] __device__(size_t thread) {
        const size_t i = thread / 32, groups = seed.job.segments * SEED_GROUPS;
        float least = INFINITY;
        for (size_t g = thread % 32; g < groups; g += 32)
            least = fminf(least, seed.job.minima[i * groups + g]);
        for (int offset = 1; offset < 32; offset *= 2)
            least = fminf(least, __shfl_xor_sync(ALL_LANES, least, offset));
        if (thread % 32 != 0)
            return;
        const uint32_t row = seed.queries.rows[i];
        const float cost = question.own_cost(row);
        question.answers[row] =
            make_key(fmaxf(bound.distance_floor(seed.sizes[i], least), cost), FB_NO_ROW);
        lower_to(&question.bounds[question.barred[row]],
                 fmaxf(bound.distance_ceiling(seed.sizes[i], least), cost));
    });
}

/* Only the rows whose floor is under their component's ceiling need an answer. */
RowList find_contenders(const Index &index, const Question question, RowSet queries)
{
    for_each_batch(index, question, queries, {0, 1, 0, true}, [&](Batch &batch) {
        bound_outside(index.bound, question, batch.seed(index.count, 1));
    });
    RowList contenders(queries.count);
    const RowList::Target target = contenders.target();
    for_each(queries.count, [=] __device__(size_t i) {
        const uint32_t row = queries.rows[i];
        if (key_distance(question.answers[row]) <= question.bounds[question.barred[row]])
            target.add(row);
    });
    return contenders;
}

/* Between tight clusters the floors exclude few rows, and the regions exclude most. A pilot shows
 * both, and sets ceilings too. */
void answer_outside(Search &search, const Question &question, RowSet queries)
{
    const Index &index = search.index;
    const Limiting limiting = sure_limiting(index, 1);
    if (index.regions.rows.size() > 0 && queries.count >= LEAST_PILOTED) {
        const RowSet pilot = queries.part(0, 2 * PILOT_ROWS);
        const size_t contenders = find_contenders(index, question, pilot).count.read();
        const double reached =
            columns_in_reach(index, index.regions, question, pilot.part(0, PILOT_ROWS / 4));
        if (WASTE_IN_TILES * reached < FILTERED_PAIR * double(index.count))
            return answer_in_regions(search, &index.regions, question, queries);
        if (contenders > 3 * PILOT_ROWS / 2)
            return answer_from(search, question, queries, limiting);
    }
    answer_from(search, question, find_contenders(index, question, queries).read(queries.values),
                limiting);
}

bool suits_direct(const Index &index, const Question &question, size_t queries)
{
    return question.k <= 32 && (index.start == Start::DIRECT ||
                                (index.start == Start::GUESSED && queries <= MOST_DIRECT_QUERIES &&
                                 queries * index.count * index.features <= MOST_DIRECT_VALUES));
}

} // namespace

void answer(Search &search, const Question &question, const Costs *costs, RowSet queries)
{
    const Index &index = search.index;
    if (queries.count == 0)
        return;
    phase(question.bounds ? "rescan" : "search");
    if (index.start == Start::TREE) {
        search.note(Route::TREE);
        search_tree(index, question, costs, queries);
    } else if (index.start == Start::UNFILTERED) {
        answer_unfiltered(search, question, queries);
    } else if (index.start == Start::ISLANDS) {
        answer_unresolved(search, question, queries);
    } else if (suits_direct(index, question, queries.count)) {
        search.note(Route::DIRECT);
        const size_t batch = std::max(MOST_DIRECT_VALUES / 64 / index.count, MOST_DIRECT_QUERIES);
        for (size_t first = 0; first < queries.count; first += std::min<size_t>(batch, 65535))
            answer_directly(index, question, queries.part(first, std::min<size_t>(batch, 65535)));
    } else if (question.bounds) {
        answer_outside(search, question, queries);
    } else {
        answer_from(search, question, queries, first_limiting(index, question.k, true));
    }
}

bool answer_symmetrically(Search &search, const Question &question, fb_share share,
                          size_t most_bytes)
{
    const Index &index = search.index;
    /* A share cannot prove a guess from its part of the pairs. Nor may it decline for lack of
     * memory, as the other shares might not. */
    const bool whole = share.count == 1;
    const Limiting limiting = first_limiting(index, question.k, whole);
    const size_t bytes = index.count * limiting.bytes_per_row(index);
    if (bytes > most_bytes || (whole && available_up_to(bytes) < bytes))
        return false;
    require_memory(bytes);
    phase("seed");
    note_filter(search, limiting);
    const RowList left(index.count);
    Batch(index.kernel, index, question, index.columns(), index.rounded)
        .run(limiting, Pass::SYMMETRIC, share, {left.target()});
    answer_from(search, question, left.read(index.values), sure_limiting(index, question.k));
    return true;
}

double unresolved_share(const Index &index)
{
    constexpr size_t SAMPLE = 1024;
    constexpr float MOST_SLACK = 1.25f; /* a limit over the score that it is for */
    const RowSet rows = index.columns().part(0, SAMPLE);
    const Question question = {1, true, nullptr};
    const Rounded rounded = round_rows(index, rows);
    Batch batch(index.kernel, index, question, rows, rounded);
    const Collected seed = batch.seed(rows.count, 1);
    const Bound bound = index.bound;
    const RowList unresolved(rows.count);
    const RowList::Target target = unresolved.target();
    for_each(rows.count, [=] __device__(size_t i) {
        /* The least is the row's own. */
        const size_t groups = seed.job.segments * SEED_GROUPS;
        float least = INFINITY, second = INFINITY;
        for (size_t g = 0; g < groups; g++) {
            const float score = seed.job.minima[i * groups + g];
            second = fminf(second, fmaxf(least, score));
            least = fminf(least, score);
        }
        if (bound.score_limit(seed.sizes[i], bound.distance_ceiling(seed.sizes[i], second)) >
            MOST_SLACK * second)
            target.add(uint32_t(i));
    });
    return double(unresolved.count.read()) / double(rows.count);
}

} // namespace fb
