#include "cuda/search/batch.cuh"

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

bool may_overflow(const Columns &columns, const Limiting &limiting)
{
    return limiting.is_sampled(columns) || columns.count > 4 * limiting.capacity;
}

/* Enough for the rank, and to tell which rows would overflow. */
size_t seed_groups(const Columns &columns, const Limiting &limiting)
{
    const bool sees_all = may_overflow(columns, limiting) && !limiting.is_sampled(columns);
    return std::max(3 * size_t(limiting.rank), sees_all ? limiting.capacity / 4 : 0);
}

/* How many of a seed pass's groups are hit, on average, by half as many columns again as fit. */
uint32_t crowd_size(const Columns &columns, const Limiting &limiting, size_t groups)
{
    if (!may_overflow(columns, limiting))
        return UINT32_MAX;
    const double hits = 1.5 * double(limiting.capacity * limiting.sample) / double(columns.count);
    return uint32_t(std::ceil(-double(groups) * std::expm1(-hits / double(groups))));
}

void fill_row_terms(const Bound bound, const Question question, RowSet rows, const RowSize *sizes,
                    Buffer<RowTerm> &buffer)
{
    RowTerm *terms = buffer.data();
    for_each(buffer.size(), [=] __device__(size_t i) {
        terms[i] = {INFINITY, -INFINITY, 0};
        if (i < rows.count)
            terms[i] = {bound.half_norm(sizes[i]), INFINITY,
                        question.groups ? question.barred[rows.rows[i]] : 0};
    });
}

void fill_column_terms(const Columns &columns, const Question question, ColumnTerm *terms,
                       float *cost_scores)
{
    const Bound bound = columns.bound;
    const RowSet rows = columns.columns();
    const RowSize *sizes = columns.rounded.sizes.data();
    for_each(columns.rounded.sizes.size(), [=] __device__(size_t i) {
        const bool present = i < rows.count;
        const float cost =
            present && question.costs ? bound.cost_score(question.costs[rows.rows[i]]) : -INFINITY;
        terms[i] = {present ? bound.half_norm(sizes[i]) : INFINITY,
                    present && question.groups ? __uint_as_float(question.groups[rows.rows[i]])
                                               : cost};
        if (cost_scores)
            cost_scores[i] = cost;
    });
}

void mirror_limits(const RowTerm *rows, ColumnTerm *columns, size_t count)
{
    for_each(count,
             [=] __device__(size_t i) { columns[i].extra = rows[i].limit - rows[i].half_norm; });
}

} // namespace

Limiting sure_limiting(const Columns &columns, uint32_t k)
{
    const size_t capacity = std::max(SURE_CAPACITY, 4 * size_t(k));
    /* A seed pass has one minimum per 8 columns at most, too few to rank a k near the count. */
    if (columns.count <= 256 || columns.count <= 24 * size_t(k))
        return {0, k, columns.count, true};
    return {columns.count, k, std::min(capacity, columns.count), true};
}

Limiting sampled_limiting(const Columns &columns, uint32_t k, bool may_guess)
{
    const size_t sample =
        round_up(std::max({columns.count / SAMPLE_ONE_IN, LEAST_SAMPLE, 24 * size_t(k)}), TILE);
    if (sample >= columns.count)
        return sure_limiting(columns, k);
    const double share = double(sample) / double(columns.count);
    const uint32_t rank = may_guess ? guess_rank(k, share) : k;
    /* The number admitted has mean rank / share and a gamma tail; ties come on top. */
    const size_t capacity = size_t((rank + 6 * std::sqrt(rank)) / share) + 256;
    return {sample, rank, std::min(capacity, columns.count), rank == k};
}

size_t Limiting::bytes_per_row(const Columns &columns) const
{
    const size_t minima = 3 * size_t(rank) + 16 * SEED_GROUPS;
    return std::max(capacity * sizeof(Candidate), minima * sizeof(float)) +
           columns.steps * STEP * 2 + 64;
}

Batch::Batch(Kernel kernel, const Columns &columns, const Question &question, RowSet rows,
             const Rounded &rounded)
    : kernel_(kernel), columns_(columns), question_(question), rows_(rows), rounded_(rounded),
      row_terms_(rounded.sizes.size()), column_terms_(columns.rounded.sizes.size())
{
    if (kind_of(question) == Kind::BOTH)
        cost_scores_ = Buffer<float>(column_terms_.size());
    fill_row_terms(columns.bound, question, rows, rounded.sizes.data(), row_terms_);
    fill_column_terms(columns, question, column_terms_.data(), cost_scores_.data());
}

Collected Batch::plan(Pass pass, size_t columns, size_t least_segments) const
{
    FilterJob job = plan_pass(pass, rows_.count, columns, columns_.steps, least_segments);
    job.kind = kind_of(question_);
    job.rows = rounded_.units.data();
    job.columns = columns_.rounded.units.data();
    job.row_terms = row_terms_.data();
    job.column_terms = column_terms_.data();
    job.cost_scores = cost_scores_.data();
    return {job, rows_, columns_.columns(), rounded_.sizes.data()};
}

Collected Batch::seed(size_t sample, size_t least_segments)
{
    Collected seeded = plan(Pass::SEED, sample, least_segments);
    minima_ = Buffer<float>(row_terms_.size() * seeded.job.segments * SEED_GROUPS);
    seeded.job.minima = minima_.data();
    run_pass(kernel_, seeded.job);
    return seeded;
}

void Batch::run(const Limiting &limiting, Pass pass, fb_share share, Leftovers leftovers)
{
    const bool rescan = question_.bounds;
    if (limiting.sample > 0) {
        phase(rescan ? "rescan" : "seed");
        const Collected seeded =
            seed(limiting.sample, divide_up(seed_groups(columns_, limiting), SEED_GROUPS));
        const size_t rows_in_sample = !question_.meets_itself() ? 0
                                      : pass == Pass::SYMMETRIC ? limiting.sample
                                                                : rows_.count;
        set_limits(columns_.bound, question_, seeded, limiting.rank, rows_in_sample,
                   crowd_size(columns_, limiting, seeded.job.segments * SEED_GROUPS),
                   row_terms_.data());
        minima_ = Buffer<float>();
    }
    phase(rescan ? "rescan" : "filter");
    if (pass == Pass::SYMMETRIC)
        mirror_limits(row_terms_.data(), column_terms_.data(), rows_.count);
    const Buffer<Candidate> candidates(rows_.count * limiting.capacity);
    Buffer<uint32_t> counts(rows_.count);
    counts.fill_bytes(0);
    Collected collected = plan(pass, columns_.count, 1);
    collected.job.share = share;
    collected.job.candidates = candidates.data();
    collected.job.counts = counts.data();
    collected.job.capacity = collected.job.stride = uint32_t(limiting.capacity);
    run_pass(kernel_, collected.job);
    phase(rescan ? "rescan" : "verify");
    verify(columns_, question_, collected, limiting.sure, leftovers);
}

} // namespace fb
