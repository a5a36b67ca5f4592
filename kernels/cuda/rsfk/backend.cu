/* rsfk-cuda: the back end that host code sees. The index stays on the GPU between calls. */
#include "cuda/rsfk/stages.cuh"

#include <algorithm>
#include <memory>

namespace fb::rsfk
{
namespace
{

constexpr int FIRST_TENSOR_CAPABILITY = 75;

/* Queries are answered in batches of about this much GPU memory. */
constexpr size_t BATCH_BYTES = size_t(1) << 29;

struct Index : fb_index {
    fb_index_options options;
    Rows held;
    Frame frame{};
    Forest forest{};
    Lists graph{}; /* only if it was explored */
    Links links{}; /* of that graph */

    Search graph_search() const
    {
        return {held, held, forest, forest.order};
    }
};

/* Per row or query: both copies, its list thrice, its links, and `per_tree` for each tree. */
size_t bytes_per_owner(const fb_index_options &options, size_t features, size_t per_tree)
{
    return features * sizeof(float) + round_up(features, HalfRows::STEP_FEATURES) * sizeof(__half) +
           round_up(options.k, LANES) * 3 * sizeof(uint64_t) + LANES * sizeof(uint32_t) +
           options.trees * per_tree;
}

void choose_precision(Index &index, const char *kernel)
{
    const bool forced = strcmp(kernel, "half") == 0;
    const bool has_tensor_cores = device().compiled_for >= FIRST_TENSOR_CAPABILITY;
    if (forced && !has_tensor_cores)
        fail(FB_UNAVAILABLE, "the kernel 'half' needs compute capability 7.5 or later");
    /* A single leaf costs little, and in float32 its answer is the exact one. */
    const bool one_leaf = index.held.count <= index.options.leaf_size;
    if (!forced && (*kernel || !has_tensor_cores || one_leaf))
        return;
    phase("convert");
    index.frame = choose_frame(index.held);
    if (forced || halves_resolve_neighbors(index.held, index.frame))
        add_halves(index.held, index.frame);
}

Lists leaf_graph(const Index &index)
{
    Lists graph = compare_leaves(index.graph_search(), index.options.k);
    order_by_basin(index.graph_search(), graph);
    return graph;
}

void answer_batch(const Index &index, fb_matrix batch, fb_neighbor *found)
{
    Rows queries(batch);
    phase("convert");
    if (index.held.has_halves())
        add_halves(queries, index.frame);
    const Lineup lineup = send_down(queries, index.held, index.forest);
    const Search search{queries, index.held, index.forest, lineup};
    Lists lists = compare_leaves(search, index.options.k);
    if (index.options.explore)
        explore_queries(search, lists, index.links, index.options.explore);
    finish_lists(search, lists, index.options.k, found);
}

void answer(const Index &index, fb_matrix queries, fb_neighbor *found)
{
    const size_t each = bytes_per_owner(index.options, queries.features, 4 * sizeof(uint32_t));
    const size_t batch = std::max<size_t>(BATCH_BYTES / each, 1);
    for (size_t first = 0; first < queries.rows; first += batch) {
        const fb_matrix part = {fb_row(queries, first), std::min(batch, queries.rows - first),
                                queries.features};
        answer_batch(index, part, found + first * index.options.k);
    }
}

void record_path(const Index &index, fb_trace *trace)
{
    fb_trace_path(trace, "cuda %s", index.held.has_halves() ? "half" : "float");
}

fb_status nearest(const fb_index *head, fb_matrix queries, size_t k, fb_neighbor *lists,
                  fb_context *context, fb_error *error)
{
    const Index &index = *static_cast<const Index *>(head);
    FB_TRY(fb_rsfk_check_k(&index.options, k, error));
    record_path(index, &context->trace);
    return guard(context, error, [&] { answer(index, queries, lists); });
}

/* The whole graph is a valid answer for any share. */
fb_status graph(const fb_index *head, size_t k, fb_share, fb_neighbor *lists, fb_context *context,
                fb_error *error)
{
    const Index &index = *static_cast<const Index *>(head);
    FB_TRY(fb_rsfk_check_k(&index.options, k, error));
    record_path(index, &context->trace);
    return guard(context, error, [&] {
        if (index.options.explore)
            finish_lists(index.graph_search(), index.graph, k, lists);
        else
            finish_lists(index.graph_search(), leaf_graph(index), k, lists);
    });
}

void free_index(fb_index *index)
{
    delete static_cast<Index *>(index);
}

const fb_index_ops ops = {free_index, nearest, graph, {}, {}, {}, {}, {}, {}, {}};

std::unique_ptr<Index> build(fb_matrix rows, const fb_index_options &options)
{
    require_memory(rows.rows * bytes_per_owner(options, rows.features, 2 * sizeof(uint32_t)));
    const fb_index head = {&ops, &fb_metrics[options.metric], rows, 0, nullptr, 0, false, nullptr};
    std::unique_ptr<Index> index(new Index{head, options, Rows(rows)});
    choose_precision(*index, options.kernel);
    index->forest = grow_forest(index->held, options);
    /* Queries explore along the graph, which makes it part of the index. */
    if (options.explore) {
        index->graph = leaf_graph(*index);
        index->links = explore_graph(index->graph_search(), index->graph, options.explore);
    }
    return index;
}

} // namespace
} // namespace fb::rsfk

namespace fb
{

fb_status build_rsfk(fb_matrix rows, const fb_index_options *options, fb_index **built,
                     fb_context *context, fb_error *error)
{
    std::unique_ptr<rsfk::Index> index;
    FB_TRY(guard(context, error, [&] { index = rsfk::build(rows, *options); }));
    rsfk::record_path(*index, &context->trace);
    *built = index.release();
    return FB_OK;
}

} // namespace fb
