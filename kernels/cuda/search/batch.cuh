/* Queries as the filter's rows, and its two kinds of pass over an index's columns. */
#pragma once

#include "cuda/search/verify.cuh"

namespace fb
{

/* How a query's limit is set, and how many candidates it may then admit. */
struct Limiting {
    size_t sample;   /* columns in the seed pass; 0 to admit every column */
    uint32_t rank;   /* which of the sample's least scores sets the limit */
    size_t capacity; /* candidates a row */
    bool sure;

    bool is_sampled(const Columns &columns) const
    {
        return sample > 0 && sample < columns.count;
    }
    size_t bytes_per_row(const Columns &columns) const;
};

Limiting sure_limiting(const Columns &columns, uint32_t k);
Limiting sampled_limiting(const Columns &columns, uint32_t k, bool may_guess);

/* Rows in half precision, with their terms and those of the columns. Every limit starts infinite.
 */
class Batch
{
  public:
    Batch(Kernel kernel, const Columns &columns, const Question &question, RowSet rows,
          const Rounded &rounded);

    /* The minima stay valid until the next seed pass. */
    Collected seed(size_t sample, size_t least_segments);

    /* Sets the limits, collects the candidates, and verifies them. */
    void run(const Limiting &limiting, Pass pass, fb_share share, Leftovers leftovers);

  private:
    Collected plan(Pass pass, size_t columns, size_t least_segments) const;

    Kernel kernel_;
    const Columns &columns_;
    const Question &question_;
    RowSet rows_;
    const Rounded &rounded_;
    Buffer<RowTerm> row_terms_;
    Buffer<ColumnTerm> column_terms_;
    Buffer<float> cost_scores_, minima_;
};

} // namespace fb
