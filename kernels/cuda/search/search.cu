/* Routes 1 and 2: plans the filter's passes, in batches that fit the card. */
#include "cuda/search/regions.cuh"
#include "cuda/search/search.cuh"
#include "cuda/search/verify.cuh"

#include <algorithm>
#include <cmath>

namespace fb
{
namespace
{

constexpr size_t SAMPLE_ONE_IN = 16;
constexpr size_t LEAST_SAMPLE = 2048;
constexpr double GUESS_FAILURES = 1e-3;
constexpr size_t SURE_CAPACITY = 2048;
constexpr size_t PILOT_ROWS = 1024, LEAST_PILOTED = 8 * PILOT_ROWS;
constexpr size_t MOST_BATCH_BYTES = size_t(2) << 30;

struct Route {
    size_t sample;   /* columns in the seed pass; 0 to admit every column */
    uint32_t rank;   /* which of the sample's least scores sets the limit */
    size_t capacity; /* candidates a row */
    bool sure;
};

/* A guess fails when `rank` of the k - 1 nearest columns fall in the sample: a binomial tail. */
uint32_t guess_rank(uint32_t k, double share)
{
    double at_most = 0;
    for (uint32_t hits = 0; hits + 1 < k; hits++) {
        const double misses = k - 1 - hits;
        at_most += std::exp(std::lgamma(k) - std::lgamma(hits + 1.0) - std::lgamma(misses + 1) +
                            hits * std::log(share) + misses * std::log1p(-share));
        if (1 - at_most <= GUESS_FAILURES)
            return hits + 1;
    }
    return k;
}

Route sure_route(const Index &index, uint32_t k)
{
    const size_t capacity = std::max(SURE_CAPACITY, 4 * size_t(k));
    /* A seed pass has one minimum per 8 columns at most, too few to rank a k near the count. */
    if (index.count <= 256 || index.count <= 24 * size_t(k))
        return {0, k, index.count, true};
    return {index.count, k, std::min(capacity, index.count), true};
}

Route sampled_route(const Index &index, uint32_t k, bool may_guess)
{
    const size_t sample =
        round_up(std::max({index.count / SAMPLE_ONE_IN, LEAST_SAMPLE, 24 * size_t(k)}), TILE);
    if (sample >= index.count || index.start == Start::SURE)
        return sure_route(index, k);
    const double share = double(sample) / double(index.count);
    const uint32_t rank = may_guess ? guess_rank(k, share) : k;
    /* The number admitted has mean rank / share and a gamma tail; ties come on top. */
    const size_t capacity = size_t((rank + 6 * std::sqrt(rank)) / share) + 256;
    return {sample, rank, std::min(capacity, index.count), rank == k};
}

bool is_sampled(const Index &index, const Route &route)
{
    return route.sample > 0 && route.sample < index.count;
}

/* How many of a seed pass's groups are hit, on average, by half as many columns again as fit. */
uint32_t crowd_size(const Index &index, const Route &route, size_t groups)
{
    if (!is_sampled(index, route))
        return UINT32_MAX;
    const double hits = 1.5 * double(route.capacity * route.sample) / double(index.count);
    return uint32_t(std::ceil(-double(groups) * std::expm1(-hits / double(groups))));
}

size_t bytes_per_row(const Index &index, const Route &route)
{
    const size_t minima = 3 * size_t(route.rank) + 16 * SEED_GROUPS;
    return route.capacity * sizeof(Candidate) + index.steps * STEP * 2 + minima * sizeof(float) +
           64;
}

/* How many of `rows` to take at once. */
size_t batch_rows(size_t rows, size_t row_bytes)
{
    const size_t wanted = std::min(round_up(rows, BLOCK_ROWS) * row_bytes, MOST_BATCH_BYTES);
    const size_t available = available_up_to(wanted);
    const size_t usable = available < wanted ? available / 4 * 3 : wanted;
    return std::max(usable / row_bytes / BLOCK_ROWS, size_t(1)) * BLOCK_ROWS;
}

/* Rows in half precision, with their terms and those of the columns. */
struct Batch {
    RowSet rows;
    const Rounded &rounded;
    Buffer<RowTerm> row_terms;
    Buffer<ColumnTerm> column_terms;
};

/* Every limit starts infinite. */
Batch make_batch(const Index &index, const Question &question, RowSet rows, const Rounded &rounded)
{
    Batch batch{rows, rounded, Buffer<RowTerm>(rounded.sizes.size()),
                Buffer<ColumnTerm>(index.rounded.sizes.size())};
    const Bound bound = index.bound;
    const RowSet columns = index.columns();
    const RowSize *row_sizes = rounded.sizes.data(), *column_sizes = index.rounded.sizes.data();
    RowTerm *row_terms = batch.row_terms.data();
    ColumnTerm *column_terms = batch.column_terms.data();
    for_each(batch.row_terms.size(), [=] __device__(size_t i) {
        RowTerm term = {INFINITY, -INFINITY, 0};
        if (i < rows.count)
            term = {bound.half_norm(row_sizes[i]), INFINITY,
                    question.components ? question.components[rows.rows[i]] : 0};
        row_terms[i] = term;
    });
    for_each(batch.column_terms.size(), [=] __device__(size_t i) {
        ColumnTerm term = {INFINITY, -INFINITY};
        if (i < columns.count)
            term.half_norm = bound.half_norm(column_sizes[i]);
        if (i < columns.count && question.kind == Kind::OUTSIDE)
            term.extra = __uint_as_float(question.components[columns.rows[i]]);
        if (i < columns.count && question.kind == Kind::CHEAPEST)
            term.extra = bound.cost_score(question.costs[columns.rows[i]]);
        column_terms[i] = term;
    });
    return batch;
}

/* Cuts the columns into enough segments to keep every multiprocessor busy to the end. */
FilterJob plan_pass(const Index &index, const Batch &batch, Kind kind, Pass pass, size_t columns,
                    size_t least_segments = 1)
{
    const size_t tiles = divide_up(columns, TILE), blocks = divide_up(batch.rows.count, BLOCK_ROWS);
    const size_t waves = pass == Pass::SYMMETRIC ? 24 : pass == Pass::COLLECT ? 8 : 4;
    const size_t processors = size_t(device().multiprocessors);
    const size_t busy = std::min(divide_up(waves * processors, blocks), processors);
    size_t segment_tiles =
        std::max(divide_up(tiles, busy), size_t(blocks * tiles > 8 * processors ? 4 : 1));
    segment_tiles = std::max(std::min(segment_tiles, tiles / least_segments), size_t(1));
    segment_tiles = std::max(segment_tiles, divide_up(tiles, 65535));

    FilterJob job = {};
    job.kind = kind;
    job.pass = pass;
    job.rows = batch.rounded.units.data();
    job.columns = index.rounded.units.data();
    job.row_terms = batch.row_terms.data();
    job.column_terms = batch.column_terms.data();
    job.row_count = uint32_t(batch.rows.count);
    job.column_count = uint32_t(columns);
    job.steps = uint32_t(index.steps);
    job.segment_tiles = uint32_t(segment_tiles);
    job.segments = uint32_t(divide_up(tiles, segment_tiles));
    job.share = {0, 1};
    return job;
}

void run_pass(const Index &index, const FilterJob &job)
{
    if (index.kernel == Kernel::WGMMA)
        filter_wgmma(job);
    else
        filter_mma(job);
}

Buffer<float> run_seed(const Index &index, FilterJob &job)
{
    Buffer<float> minima(round_up(job.row_count, BLOCK_ROWS) * job.segments * SEED_GROUPS);
    job.minima = minima.data();
    run_pass(index, job);
    return minima;
}

/* A list of rows on the GPU that kernels append to. */
struct RowList {
    Buffer<uint32_t> rows, count;

    explicit RowList(size_t most) : rows(most), count(1)
    {
        count.fill_bytes(0);
    }
    Leftovers target() const
    {
        return {rows.data(), count.data()};
    }
    RowSet read(const float *values) const
    {
        return {values, rows.data(), count.read()};
    }
};

void mirror_limits(const Batch &batch)
{
    const RowTerm *rows = batch.row_terms.data();
    ColumnTerm *columns = batch.column_terms.data();
    for_each(batch.rows.count,
             [=] __device__(size_t i) { columns[i].extra = rows[i].limit - rows[i].half_norm; });
}

void run_route(const Index &index, const Question &question, const Batch &batch, const Route &route,
               Pass pass, fb_share share, Leftovers leftovers)
{
    const RowSize *sizes = batch.rounded.sizes.data();
    const bool rescan = question.kind == Kind::OUTSIDE;
    if (route.sample > 0) {
        phase(rescan ? "rescan" : "seed");
        FilterJob seed = plan_pass(index, batch, question.kind, Pass::SEED, route.sample,
                                   divide_up(3 * size_t(route.rank), SEED_GROUPS));
        const Buffer<float> minima = run_seed(index, seed);
        const size_t rows_in_sample = !question.own_rows || rescan ? 0
                                      : pass == Pass::SYMMETRIC    ? route.sample
                                                                   : batch.rows.count;
        set_limits(index.bound, seed, sizes, route.rank, rows_in_sample,
                   crowd_size(index, route, seed.segments * SEED_GROUPS), batch.row_terms.data());
    }
    phase(rescan ? "rescan" : "filter");
    if (pass == Pass::SYMMETRIC)
        mirror_limits(batch);
    const Buffer<Candidate> candidates(batch.rows.count * route.capacity);
    Buffer<uint32_t> counts(batch.rows.count);
    counts.fill_bytes(0);
    FilterJob job = plan_pass(index, batch, question.kind, pass, index.count);
    job.share = share;
    job.candidates = candidates.data();
    job.counts = counts.data();
    job.capacity = uint32_t(route.capacity);
    run_pass(index, job);
    phase(rescan ? "rescan" : "verify");
    verify(index, question, batch.rows, sizes, job, route.sure, leftovers);
}

template <typename Work>
void for_each_batch(const Index &index, const Question &question, RowSet queries,
                    const Route &route, Work work)
{
    const size_t size = batch_rows(queries.count, bytes_per_row(index, route));
    for (size_t first = 0; first < queries.count; first += size) {
        const RowSet rows = queries.part(first, size);
        const Rounded rounded = round_rows(index, rows);
        work(make_batch(index, question, rows, rounded));
    }
}

void collect(const Index &index, const Question &question, RowSet queries, const Route &route,
             Leftovers leftovers)
{
    for_each_batch(index, question, queries, route, [&](const Batch &batch) {
        run_route(index, question, batch, route, Pass::COLLECT, {0, 1}, leftovers);
    });
}

/* Answers a few queries by route 2, and tells whether it is the cheaper one for others like them.
 * Costs are per query, in pairs measured by route 3. */
bool pilot_favours_filter(const Index &index, const Question &question, RowSet pilot,
                          const Route &route)
{
    constexpr double FILTERED_PAIR = 0.05, CANDIDATE = 24, WASTE_IN_TILES = 1.5;
    const RowList left(pilot.count);
    Buffer<uint32_t> admitted(1);
    admitted.fill_bytes(0);
    collect(index, question, pilot, route, {left.rows.data(), left.count.data(), admitted.data()});
    const RowSet overflowed = left.read(pilot.values);
    search_unfiltered(index, question, overflowed);
    const double candidates = double(admitted.read()) / double(pilot.count);
    if (candidates < double(route.capacity) / 8)
        return true;
    const double unfiltered = WASTE_IN_TILES * double(divide_up(question.k, 32)) *
                              columns_in_reach(index, question, pilot);
    return FILTERED_PAIR * double(index.count) + CANDIDATE * candidates <
           unfiltered * (1 - double(overflowed.count) / double(pilot.count));
}

/* Takes the queries down `route`, and what it leaves down the later ones. */
void search_from(const Index &index, const Question &question, RowSet queries, const Route &route)
{
    if (queries.count == 0)
        return;
    bool filters = index.start != Start::UNFILTERED;
    if (filters && route.sample == index.count && queries.count >= LEAST_PILOTED) {
        filters = pilot_favours_filter(index, question, queries.part(0, PILOT_ROWS), route);
        queries = queries.part(PILOT_ROWS, queries.count);
    }
    if (!filters)
        return search_unfiltered(index, question, queries);
    const RowList left(queries.count);
    collect(index, question, queries, route, left.target());
    if (is_sampled(index, route))
        search_from(index, question, left.read(queries.values), sure_route(index, question.k));
    else
        search_unfiltered(index, question, left.read(queries.values));
}

/* From a seed pass over all columns: a floor for each row, and a ceiling for its component. */
void bound_outside(const Index &index, const Question &question, const Batch &batch, float *bounds)
{
    FilterJob seed = plan_pass(index, batch, Kind::OUTSIDE, Pass::SEED, index.count);
    const Buffer<float> minima = run_seed(index, seed);
    const Bound bound = index.bound;
    const RowSet rows = batch.rows;
    const RowSize *sizes = batch.rounded.sizes.data();
    /* A warp a row. */
    for_each(32 * rows.count, [=] __device__(size_t thread) {
        const size_t i = thread / 32, groups = seed.segments * SEED_GROUPS;
        float least = INFINITY;
        for (size_t g = thread % 32; g < groups; g += 32)
            least = fminf(least, seed.minima[i * groups + g]);
        for (int offset = 1; offset < 32; offset *= 2)
            least = fminf(least, __shfl_xor_sync(ALL_LANES, least, offset));
        if (thread % 32 != 0)
            return;
        const uint32_t row = rows.rows[i];
        question.answers[row] = make_key(bound.distance_floor(sizes[i], least), FB_NO_ROW);
        const float ceiling = bound.distance_ceiling(sizes[i], least);
        float *own = &bounds[question.components[row]];
        if (ceiling < *own)
            atomicMin(reinterpret_cast<unsigned *>(own), __float_as_uint(ceiling));
    });
}

} // namespace

void search(const Index &index, const Question &question, RowSet queries)
{
    phase("seed");
    search_from(index, question, queries, sampled_route(index, question.k, true));
}

void search_graph(const Index &index, uint32_t k, fb_share share, Key *answers)
{
    const Question question = {Kind::NEAREST, k, true, nullptr, nullptr, nullptr, answers};
    const RowSet all = index.columns();
    phase("seed");
    for_each(index.rows.rows * k, [=] __device__(size_t i) { answers[i] = NO_KEY; });

    /* A share cannot prove a guess from its part of the pairs. Nor may it fall back on dealing
     * rows for lack of memory, as the other shares might not. */
    const bool whole = share.count == 1;
    const Route route = sampled_route(index, k, whole);
    const size_t bytes = index.count * bytes_per_row(index, route);
    if (index.start == Start::UNFILTERED || (whole && available_up_to(bytes) < bytes)) {
        const size_t first = all.count * share.index / share.count;
        const size_t end = all.count * (share.index + 1) / share.count;
        return search(index, question, all.part(first, end - first));
    }
    require_memory(bytes);
    const RowList left(all.count);
    run_route(index, question, make_batch(index, question, all, index.rounded), route,
              Pass::SYMMETRIC, share, left.target());
    search_from(index, question, left.read(all.values), sure_route(index, k));
}

void search_outside(const Index &index, const uint32_t *components, float *bounds, RowSet queries,
                    Key *answers)
{
    const Question question = {Kind::OUTSIDE, 1,       true,    components,
                               nullptr,       nullptr, answers, bounds};
    const Route route = sure_route(index, 1);
    phase("rescan");
    if (index.start == Start::UNFILTERED)
        return search_unfiltered(index, question, queries);
    for_each_batch(index, question, queries, {0, 1, 0, true},
                   [&](const Batch &batch) { bound_outside(index, question, batch, bounds); });

    const RowList contenders(queries.count);
    const Leftovers target = contenders.target();
    for_each(queries.count, [=] __device__(size_t i) {
        const uint32_t row = queries.rows[i];
        if (key_distance(answers[row]) <= bounds[components[row]])
            target.rows[atomicAdd(target.count, 1)] = row;
    });
    search_from(index, question, contenders.read(queries.values), route);
}

} // namespace fb
