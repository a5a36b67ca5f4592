/* Search through a tree of bounding boxes, for rows of few features. */
#pragma once

#include "cuda/index/question.cuh"

namespace fb
{

constexpr uint32_t LEAF_ROWS = 8;

/* Puts the kept rows in the tree's order, and builds index.tree. */
void build_tree(Index &index);

/* By node, the least of a number that each row has. */
Buffer<uint32_t> least_by_node(const Index &index, const uint32_t *by_row);

/* By node, the group that all its rows share, or FB_NO_ROW. Those by column follow. */
Buffer<uint32_t> groups_by_node(const Index &index, const uint32_t *groups);

/* `costs` are those of the question, if it has any. */
void search_tree(const Index &index, const Question &question, const Costs *costs, RowSet queries);

} // namespace fb
