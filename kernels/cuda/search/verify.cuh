/* From scores to answers: thresholds out of a seed pass, and exact distances for candidates. */
#pragma once

#include "cuda/filter/filter.cuh"

namespace fb
{

/* A pass of the filter that has run, with the rows that it scored. */
struct Collected {
    FilterJob job;
    RowSet queries, columns;
    const RowSize *sizes; /* of the queries */
};

/* Sets each row's limit so that it admits the columns behind the row's `rank` least minima. The
 * first `rows_in_sample` rows met themselves in the seed pass, and take one more. A row that
 * would admit `crowd` minima gets the limit -INFINITY: its candidates would only overflow. */
void set_limits(const Bound &bound, const Question &question, const Collected &seed, uint32_t rank,
                size_t rows_in_sample, uint32_t crowd, RowTerm *terms);

/* Rows that a route could not answer, for the next one. */
struct Leftovers {
    RowList::Target rows;
    uint32_t *admitted = nullptr; /* if wanted: the sum of all rows' candidates that fit */
};

/* Scores the candidates exactly and writes the answers. A row is left over if its candidates
 * overflowed, or if its limit was a guess (`sure` is false) that its answer does not prove. */
void verify(const Columns &columns, const Question &question, const Collected &collected, bool sure,
            Leftovers leftovers);

/* Scores the candidates that were stored, merges them into the answers so far, and lowers each
 * row's limit to suit its k-th. A row's stride must leave room for k more than its capacity. */
void merge_candidates(const Columns &columns, const Question &question, const Collected &collected,
                      float *limits);

} // namespace fb
