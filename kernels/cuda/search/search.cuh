/* Exact answers on the GPU. Each row takes the cheapest route that proves its answer:
 *
 *   1. the filter, with a limit guessed from a sample of the columns;
 *   2. the filter, with a limit that is sure, from all of them;
 *   3. float32 distances to every column that could be near. */
#pragma once

#include "cuda/index/question.cuh"

namespace fb
{

/* NEAREST or CHEAPEST. */
void search(const Index &index, const Question &question, RowSet queries);

/* Writes k answers for every row of the matrix, as `graph` in index/index.h. */
void search_graph(const Index &index, uint32_t k, fb_share share, Key *answers);

/* As `outside` in index/index.h, with the answers by row number. Lowers `bounds` on the way. */
void search_outside(const Index &index, const uint32_t *components, float *bounds, RowSet queries,
                    Key *answers);

/* Route 3 alone. */
void search_unfiltered(const Index &index, const Question &question, RowSet queries);

/* Boruvka's algorithm. Writes index.count - 1 edges to host memory. */
void spanning_tree(const Index &index, fb_edge *edges);

} // namespace fb
