/* The rows are put in kd-tree order on their leading axes, so that a tile holds near rows. Blocks
 * then meet in stages, the nearest first, and each stage lowers the rows' limits for the next.
 * Tiles whose boxes are out of reach are skipped. Later stages are scored on the leading axes
 * alone, if a trial shows that to be cheaper, and only their crowded tiles in all features. */
#include "cuda/graph/ordered.cuh"

#include "cuda/graph/stages.cuh"
#include "cuda/search/verify.cuh"

#include <algorithm>

namespace fb
{
namespace
{

constexpr size_t ORDERING_AXES = 32, MOST_FOLDED_STEPS = 8;
constexpr size_t TRIAL_ONE_IN = 61, NEAR_ONE_IN = 24;
constexpr int MOST_ATTEMPTS = 3;

/* Picoseconds of an H100. Only their ratios matter. */
double full_pair_time(size_t steps)
{
    return std::max(0.55, 0.05 * double(steps));
}

double folded_pair_time(size_t steps)
{
    return 0.13 + 0.02 * double(steps);
}

double candidate_time(size_t features)
{
    return 100 + 1.2 * double(features);
}

size_t most_folded_steps(const Index &index)
{
    size_t steps = 1;
    while (steps < MOST_FOLDED_STEPS && (steps == 1 || 4 * steps <= index.steps))
        steps *= 2;
    return index.steps == 1 ? 1 : steps;
}

size_t axis_count(const Index &index)
{
    return std::min(index.features, std::max(ORDERING_AXES, most_folded_steps(index) * STEP));
}

/* As kernels read it. All by place in the order. */
struct Rows {
    RowSet set;
    const RowSize *sizes;
    Bound bound;
    float *limits; /* minus infinity for a row that was left to the other routes */
    uint32_t *counts;
    RowTerm *row_terms;
    ColumnTerm *column_terms;
};

/* With `capacity`, only the rows that overflowed it want anything. */
void set_terms(Rows rows, uint32_t capacity)
{
    for_each(round_up(rows.set.count, BLOCK_ROWS), [=] __device__(size_t i) {
        RowTerm term = {INFINITY, -INFINITY, 0};
        if (i < rows.set.count) {
            term.half_norm = rows.bound.half_norm(rows.sizes[i]);
            if (!capacity || rows.counts[i] > capacity)
                term.limit = rows.limits[i];
            rows.counts[i] = 0;
        }
        rows.row_terms[i] = term;
        rows.column_terms[i] = {term.half_norm, term.limit - term.half_norm};
    });
}

Buffer<float> find_reaches(Rows rows, AxesBound bound, float rounding)
{
    Buffer<float> buffer(rows.set.count);
    float *reaches = buffer.data();
    for_each(rows.set.count, [=] __device__(size_t i) {
        reaches[i] = rows.limits[i] < 0
                         ? -INFINITY
                         : fminf(bound.reach(rows.sizes[i], rows.limits[i], rounding), INFINITY);
    });
    return buffer;
}

void set_folded_terms(Rows rows, AxesBound bound, float scale, size_t steps)
{
    const Buffer<float> reach_buffer = find_reaches(rows, bound, FOLDED_ROUNDING);
    const Buffer<float> maximum_buffer = tile_maxima(reach_buffer.data(), rows.set.count);
    const float *reaches = reach_buffer.data(), *maxima = maximum_buffer.data();
    for_each(round_up(rows.set.count, BLOCK_ROWS), [=] __device__(size_t i) {
        const auto limit_of = [=](float reach) {
            return reach < 0 ? -INFINITY : Folded::limit(reach, scale, steps);
        };
        const float limit = i < rows.set.count ? limit_of(reaches[i]) : -INFINITY;
        rows.row_terms[i] = {0, limit, 0};
        rows.column_terms[i] = {limit_of(maxima[i / TILE]), limit};
        if (i < rows.set.count)
            rows.counts[i] = 0;
    });
}

/* Of the rows that overflowed, leaves to `left` all, or those whose limit did not fall. Returns the
 * number of the others. */
size_t sort_out_overflows(Rows rows, uint32_t capacity, bool all, RowList::Target left)
{
    Buffer<uint32_t> counter(1);
    counter.fill_bytes(0);
    uint32_t *again = counter.data();
    for_each(rows.set.count, [=] __device__(size_t i) {
        if (rows.counts[i] <= capacity || rows.limits[i] < 0)
            return;
        if (!all && rows.limits[i] < 0.999f * rows.row_terms[i].limit) {
            atomicAdd(again, 1);
        } else {
            rows.limits[i] = -INFINITY;
            left.add(rows.set.rows[i]);
        }
    });
    return all ? 0 : counter.read();
}

double count_candidates(Rows rows, uint32_t capacity)
{
    Buffer<unsigned long long> total(1);
    total.fill_bytes(0);
    unsigned long long *sum = total.data();
    for_each(round_up(rows.set.count, 32), [=] __device__(size_t i) {
        const float own = warp_sum(i < rows.set.count ? float(min(rows.counts[i], capacity)) : 0);
        if (i % 32 == 0 && own > 0)
            atomicAdd(sum, (unsigned long long)own);
    });
    return double(total.read());
}

void fill(float *values, size_t count, float value)
{
    for_each(count, [=] __device__(size_t i) { values[i] = value; });
}

void take_limits(Rows rows)
{
    for_each(rows.set.count,
             [=] __device__(size_t i) { rows.limits[i] = rows.row_terms[i].limit; });
}

Buffer<uint32_t> rows_in_order(RowSet columns, const uint32_t *order)
{
    Buffer<uint32_t> buffer(columns.count);
    uint32_t *rows = buffer.data();
    for_each(columns.count, [=] __device__(size_t i) { rows[i] = columns.rows[order[i]]; });
    return buffer;
}

class OrderedGraph
{
  public:
    OrderedGraph(Search &search, const Question &question, const Buffer<float> &covariance,
                 uint32_t capacity, RowList::Target left)
        : search_(search), index_(search.index), question_(question), capacity_(capacity),
          left_(left), axes_(project(index_, covariance, axis_count(index_))),
          order_(kd_order({axes_.coordinates.data(), count_up(index_.count).data(), index_.count},
                          axes_.count, std::min(axes_.count, ORDERING_AXES), TILE)),
          numbers_(rows_in_order(index_.columns(), order_.data())),
          rounded_(round_rows(index_, {index_.values, numbers_.data(), index_.count})),
          stages_(plan_stages(axes_, order_, std::max(8u, question.k / 4))), limits_(index_.count),
          counts_(index_.count), row_terms_(rounded_.sizes.size()),
          column_terms_(rounded_.sizes.size()), rows_{
                                                    {index_.values, numbers_.data(), index_.count},
                                                    rounded_.sizes.data(),
                                                    index_.bound,
                                                    limits_.data(),
                                                    counts_.data(),
                                                    row_terms_.data(),
                                                    column_terms_.data()}
    {
    }

    void run()
    {
        seed();
        candidates_ = Buffer<Candidate>(index_.count * (capacity_ + question_.k));
        bool chosen = index_.staging == Staging::BOXES;
        for (size_t stage = 0; stage < stages_.count; stage++) {
            poll("graph",
                 std::min(double(stages_.blocks_met(stage)) / 4 / double(stages_.blocks), 1.0));
            const bool near =
                stage == 0 || stages_.blocks_met(stage) * NEAR_ONE_IN < stages_.blocks;
            if (!chosen && (!near || index_.staging == Staging::AXES)) {
                choose_axes(stage);
                chosen = true;
            }
            const TileSet tiles = tiles_of(stage, stage + 1);
            if (folded_.steps > 0)
                score_on_axes(tiles);
            else
                score_in_full(tiles);
        }
        search_.order = std::move(numbers_);
    }

  private:
    TileSet tiles_of(size_t first, size_t end) const
    {
        phase("order");
        return stage_tiles(stages_, first, end, find_reaches(rows_, axes_.bound, 0).data());
    }

    Collected plan(Pass pass, const TileSet &tiles, size_t steps) const
    {
        FilterJob job = plan_pass(pass, index_.count, index_.count, steps);
        job.rows = job.columns = rounded_.units.data();
        job.row_terms = rows_.row_terms;
        job.column_terms = rows_.column_terms;
        job.wanted = tiles.bits.data();
        job.words = uint32_t(tiles.words);
        /* Wide rows are read again for every tile, so several thread blocks share them in L2. */
        job.segments = steps > 16 ? 8 : 1u << std::min(bits_for(job.segments), 2);
        job.candidates = candidates_.data();
        job.counts = rows_.counts;
        job.capacity = capacity_;
        job.stride = capacity_ + question_.k;
        return {job, rows_.set, rows_.set, rows_.sizes};
    }

    void seed()
    {
        phase("seed");
        const TileSet tiles = seed_tiles(stages_);
        fill(rows_.limits, index_.count, INFINITY);
        set_terms(rows_, 0);
        Collected seeded = plan(Pass::SEED, tiles, index_.steps);
        seeded.job.segments =
            1u << std::clamp(bits_for(divide_up(4 * question_.k, SEED_GROUPS)), 2, 5);
        const Buffer<float> minima(row_terms_.size() * seeded.job.segments * SEED_GROUPS);
        fill(seeded.job.minima = minima.data(), minima.size(), INFINITY);
        run_pass(index_.kernel, seeded.job);
        set_limits(index_.bound, question_, seeded, question_.k, index_.count, UINT32_MAX,
                   rows_.row_terms);
        take_limits(rows_);
    }

    /* A row that overflows still learns a lower limit from the candidates that were stored. It
     * meets the tiles again, unless so few rows do that the other routes are cheaper. */
    void score_in_full(const TileSet &tiles)
    {
        const Collected collected = plan(Pass::SYMMETRIC, tiles, index_.steps);
        for (int attempt = 1;; attempt++) {
            phase("filter");
            set_terms(rows_, attempt > 1 ? capacity_ : 0);
            run_pass(index_.kernel, collected.job);
            phase("verify");
            merge_candidates(index_, question_, collected, rows_.limits);
            const size_t again =
                sort_out_overflows(rows_, capacity_, attempt == MOST_ATTEMPTS, left_);
            if (again == 0)
                return;
            if (1.5 * double(again) * double(index_.count) < tiles.pairs())
                return void(sort_out_overflows(rows_, capacity_, true, left_));
        }
    }

    Collected filter_on_axes(const Folded &folded, const TileSet &tiles, TileSet &crowded,
                             size_t one_in)
    {
        set_folded_terms(rows_, axes_.bound, folded.scale, folded.steps);
        Collected collected = plan(Pass::FOLDED, tiles, folded.steps);
        collected.job.rows = folded.rows.data();
        collected.job.columns = folded.columns.data();
        collected.job.crowded = crowded.bits.data();
        collected.job.share = {0, one_in};
        if (one_in > 1)
            collected.job.segments = 8;
        run_pass(index_.kernel, collected.job);
        return collected;
    }

    void score_on_axes(const TileSet &tiles)
    {
        phase("axes");
        search_.note(Route::AXES);
        TileSet crowded(index_.count);
        const Collected collected = filter_on_axes(folded_, tiles, crowded, 1);
        phase("verify");
        merge_candidates(index_, question_, collected, rows_.limits);
        score_in_full(crowded);
    }

    /* Tries more and more axes on a few blocks, while that lowers the cost of what is left. */
    void choose_axes(size_t stage)
    {
        const TileSet tiles = tiles_of(stage, stages_.count);
        const double pairs = tiles.pairs(TRIAL_ONE_IN), full = full_pair_time(index_.steps);
        double best = index_.staging == Staging::AXES ? INFINITY : 0.9 * pairs * full;
        const size_t most = most_folded_steps(index_);
        for (size_t steps = std::min<size_t>(2, most);
             steps <= most && pairs * folded_pair_time(steps) < best; steps *= 2) {
            Folded folded = fold(axes_, index_.features, order_, steps);
            TileSet crowded(index_.count);
            filter_on_axes(folded, tiles, crowded, TRIAL_ONE_IN);
            const double time =
                pairs * folded_pair_time(steps) + crowded.pairs(TRIAL_ONE_IN) * full +
                count_candidates(rows_, capacity_) * candidate_time(index_.features);
            if (time < best) {
                best = time;
                folded_ = std::move(folded);
            }
        }
    }

    Search &search_;
    const Index &index_;
    const Question &question_;
    const uint32_t capacity_;
    const RowList::Target left_;
    const Axes axes_;
    const Buffer<uint32_t> order_; /* by place, its column */
    Buffer<uint32_t> numbers_;     /* and its row */
    const Rounded rounded_;
    const Stages stages_;
    const Buffer<float> limits_;
    const Buffer<uint32_t> counts_;
    const Buffer<RowTerm> row_terms_;
    const Buffer<ColumnTerm> column_terms_;
    const Rows rows_;
    Buffer<Candidate> candidates_;
    Folded folded_ = {};
};

} // namespace

bool answer_in_order(Search &search, const Question &question, const Buffer<float> &covariance,
                     size_t spare_bytes)
{
    const Index &index = search.index;
    const size_t rows = index.count, k = question.k;
    const size_t fixed = 2 * index.steps * STEP + 4 * axis_count(index) +
                         6 * most_folded_steps(index) * STEP + k * sizeof(Key) +
                         rows / (4 * TILE * BLOCK_ROWS) + 80;
    const size_t room = (std::max(spare_bytes / rows, fixed) - fixed) / sizeof(Candidate);
    const size_t capacity = std::clamp(room, 4 * k + 8, 8 * k + 32);
    const size_t bytes = rows * (fixed + capacity * sizeof(Candidate));
    if (available_up_to(bytes) < bytes)
        return false;
    phase("order");
    search.note(Route::BOXES);
    const RowList left(rows);
    OrderedGraph(search, question, covariance, uint32_t(capacity), left.target()).run();
    answer(search, question, nullptr, left.read(index.values));
    return true;
}

} // namespace fb
