/* Work on all of an index's rows at once: the kNN graph, the spanning tree, and paths in it. */
#pragma once

#include "cuda/search/search.cuh"

namespace fb
{

/* Writes k answers for every row of the matrix, as `graph` in index/index.h. */
void find_graph(Search &search, uint32_t k, fb_share share, Key *answers);

/* Boruvka's algorithm over those lists, which it may change. `costs` may be NULL. Writes
 * index.count - 1 edges to host memory. */
void spanning_tree(Search &search, const Costs *costs, Key *lists, uint32_t k, fb_edge *edges);

/* Marks both ends of each edge between two labels, and returns whether there are any. `marks` has
 * one entry more than there are rows. */
bool mark_boundary(const fb_edge *edges, const int32_t *labels, Buffer<uint8_t> &marks);

fb_status boundary_paths(const fb_boundary_paths *paths, fb_context *context, fb_error *error);

/* Threads shorten each other's paths; whichever write wins, a parent is an ancestor. */
__device__ inline uint32_t find_root(volatile uint32_t *parents, uint32_t start)
{
    uint32_t root = parents[start];
    for (uint32_t above; (above = parents[root]) != root; root = above)
        parents[start] = above;
    return root;
}

} // namespace fb
