/* Exact distances by the tile, under any metric. */
#pragma once

#include "cuda/index/question.cuh"

namespace fb
{

/* With `regions`, which may be NULL, it skips the tiles whose boxes are out of reach. */
void search_tiles(const Index &index, const Regions *regions, const Question &question,
                  RowSet queries);

/* Where queries leave their keys for the first `columns` columns, if they would enter their lists.
 */
struct Offers {
    size_t columns;   /* a whole number of tiles */
    Key *keys;        /* [column][stride] */
    uint32_t *counts; /* may pass the capacity */
    uint32_t capacity, stride;
};

/* For a question about the index's own rows, with no groups or costs. */
void search_and_offer(const Index &index, const Question &question, RowSet queries, RowSet columns,
                      Offers offers);

/* For each query in turn, the nearest of `columns` by the Euclidean distance. */
Buffer<uint32_t> nearest_columns(RowSet queries, RowSet columns, size_t features);

} // namespace fb
