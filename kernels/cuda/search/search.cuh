/* Exact answers on the GPU. An index with a tree descends it. Otherwise each query takes the
 * cheapest route that proves its answer:
 *
 *   1. guessed: the filter, with a limit guessed from a sample of the columns;
 *   2. sure: the filter, with a limit that is sure, from all of them;
 *   3. unfiltered: float32 distances to every column that could be near.
 *
 * Before route 3, queries on a large island (islands.cuh) start again with an index of that. */
#pragma once

#include "cuda/index/question.cuh"

namespace fb
{

/* In the order of fb_gpu_route_names. */
enum class Route { GUESSED, SURE, UNFILTERED, DIRECT, TREE, BOXES, AXES, MIRRORED, ISLANDS };

/* One call's work on an index. */
struct Search {
    const Index &index;
    unsigned routes = 0;         /* a bit for each that has run */
    Buffer<uint32_t> order = {}; /* the kept rows, if a graph has put them in order */
    Regions regions = {};        /* if it needs them, and the index has none */

    void note(Route route)
    {
        routes |= 1u << int(route);
    }
};

/* `costs` are those of the question, if it has any. With bounds, it is `outside` of index/index.h,
 * with the answers by row number, and lowers the bounds on the way. */
void answer(Search &search, const Question &question, const Costs *costs, RowSet queries);

/* The kNN graph by the filter, with each pair scored once. False, having done nothing, if the
 * candidates would take more than `most_bytes`, or more than there is. */
bool answer_symmetrically(Search &search, const Question &question, fb_share share,
                          size_t most_bytes);

/* For a few queries, and a k up to 32: every distance, one to a thread. */
void answer_directly(const Index &index, const Question &question, RowSet queries);

/* The share of a sample of the columns whose nearest in it the filter can hardly resolve. */
double unresolved_share(const Index &index);

} // namespace fb
