/* From scores to answers: thresholds out of a seed pass, and exact distances for candidates. */
#pragma once

#include "cuda/filter/filter.cuh"

namespace fb
{

/* Sets each row's limit so that it admits the columns behind the row's `rank` least minima. The
 * first `rows_in_sample` rows met themselves in the seed pass, and take one more. A row that
 * would admit `crowd` minima gets the limit -INFINITY: its candidates would only overflow. */
void set_limits(const Bound &bound, const FilterJob &seed, const RowSize *sizes, uint32_t rank,
                size_t rows_in_sample, uint32_t crowd, RowTerm *terms);

/* Rows that a route could not answer, for the next one. */
struct Leftovers {
    uint32_t *rows, *count;
    uint32_t *admitted = nullptr; /* if wanted: the sum of all rows' candidates, as stored */
};

/* Scores the candidates exactly and writes the answers. A row is left over if its candidates
 * overflowed, or if its limit was a guess (`sure` is false) that its answer does not prove. */
void verify(const Index &index, const Question &question, RowSet queries, const RowSize *sizes,
            const FilterJob &collected, bool sure, Leftovers leftovers);

} // namespace fb
