/* The stages of rsfk-cuda, and what passes between them. rsfk.cu puts them in order. */
#pragma once

#include "cuda/rsfk/distance.cuh"

extern "C" {
#include "interface/rsfk.h"
}

#include <cuda_fp16.h>

namespace fb::rsfk
{

static_assert(FB_RSFK_LINKS == LANES, "each lane holds one link");

/* rsfk_rows.cu */

/* Subtracted from, and then multiplied into, the rows before they are rounded. */
struct Frame {
    Buffer<float> centre;
    float scale = 1;
};

/* Rows on the GPU, with or without a half-precision copy. */
struct Rows {
    size_t count, features;
    Buffer<float> values;
    Buffer<__half> halves;
    Buffer<float> norms;

    explicit Rows(fb_matrix matrix);
    FloatRows exact() const;
    HalfRows rounded() const;
    bool has_halves() const;
    void drop_halves();
};

Frame choose_frame(const Rows &rows);

/* Leaves the rows without a copy if any value is out of half precision's range. */
void add_halves(Rows &rows, const Frame &frame);

/* Whether rounding moves rows much less than the distance to their nearest neighbours. */
bool halves_resolve_neighbors(const Rows &rows, const Frame &frame);

/* Calls work(owners, base) with both in the cheapest precision that they share. */
template <typename Work>
void in_shared_precision(const Rows &owners, const Rows &base, Work work)
{
    if (owners.has_halves() && base.has_halves())
        work(owners.rounded(), base.rounded());
    else
        work(owners.exact(), base.exact());
}

/* rsfk_forest.cu */

struct Node {
    /* 0 in a leaf. Otherwise the child nearer the first pivot, which the other one follows. */
    uint32_t children;
    union {
        uint32_t pivots[2];
        struct {
            uint32_t begin, size; /* in the tree's order */
        } leaf;
    };
};

/* Per tree, some rows or queries (the owners of lists), lined up so that those in one leaf are
 * together, and the leaf of each. */
struct Lineup {
    size_t count = 0; /* per tree */
    Buffer<uint32_t> owners, leaves;
};

/* Node t is the root of tree t. */
struct Forest {
    size_t trees = 0, node_count = 0;
    Buffer<Node> nodes;
    Lineup order;
};

Forest grow_forest(const Rows &rows, const fb_index_options &options);

/* rsfk_queries.cu */

Lineup send_down(const Rows &queries, const Rows &base, const Forest &forest);

/* rsfk_lists.cu */

/* `length` keys per owner, ascending; see rsfk_list.cuh. */
struct Lists {
    size_t length = 0;
    Buffer<uint64_t> keys;
    Buffer<uint32_t> order{}; /* if set, the best order in which to visit the owners */
};

/* One search: in a kNN graph the owners are the base rows themselves. */
struct Search {
    const Rows &owners, &base;
    const Forest &forest;
    const Lineup &lineup;

    bool is_graph() const
    {
        return &owners == &base;
    }
};

/* Each list is full unless the base has too few rows. */
Lists compare_leaves(const Search &search, size_t k);

/* The first k of each list by exact distance, in host memory. */
void finish_lists(const Search &search, const Lists &lists, size_t k, fb_neighbor *found);

/* rsfk_lineup.cu */

/* Sorts each tree's `count` owners (null: 0, 1, 2...) by their `groups`. No two trees share one. */
Lineup line_up(const uint32_t *owners, const uint32_t *groups, size_t count, size_t trees,
               size_t group_count);

/* Sets lists.order, for a kNN graph. */
void order_by_basin(const Search &search, Lists &lists);

/* rsfk_explore.cu */

constexpr uint32_t NEW_LINK = 1u << 31;
constexpr uint32_t NO_LINK = FB_NO_ROW;

/* A snapshot of 32 links per owner. */
struct Links {
    Buffer<uint32_t> rows;
    Buffer<bool> any_new; /* per owner */
};

/* Returns the links of the finished graph, for queries to follow. */
Links explore_graph(const Search &search, Lists &lists, size_t passes);
void explore_queries(const Search &search, Lists &lists, const Links &graph_links, size_t passes);

/* rsfk_screen.cu */

/* Per link, a bit for each link onward that may improve the owner's list. Empty if every path is
 * to be followed, as for queries, of which too few share a link to fill a tile. */
Buffer<uint32_t> screen_paths(const Search &search, const Lists &lists, const Links &links);

} // namespace fb::rsfk
