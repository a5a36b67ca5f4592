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

struct Index {
    fb_rsfk_options options;
    Rows rows;
    Frame frame{};
    Forest forest{};
    Lists graph{}; /* made when first needed */
    Links links{}; /* of the graph, if it was explored */

    Search graph_search() const
    {
        return {rows, rows, forest, forest.order};
    }
};

/* Per row or query: both copies, its list thrice, its links, and `per_tree` for each tree. */
size_t bytes_per_owner(const fb_rsfk_options &options, size_t features, size_t per_tree)
{
    return features * sizeof(float) + round_up(features, HalfRows::STEP_FEATURES) * sizeof(__half) +
           round_up(options.k, LANES) * 3 * sizeof(uint64_t) + LANES * sizeof(uint32_t) +
           options.trees * per_tree;
}

void choose_precision(Index &index, const char *kernel)
{
    const bool forced = strcmp(kernel, "half") == 0;
    const bool has_tensor_cores = device().capability >= FIRST_TENSOR_CAPABILITY;
    if (forced && !has_tensor_cores)
        fail(FB_UNAVAILABLE, "the kernel 'half' needs compute capability 7.5 or later");
    /* A single leaf costs little, and in float32 its answer is the exact one. */
    const bool one_leaf = index.rows.count <= index.options.leaf_size;
    if (!forced && (*kernel || !has_tensor_cores || one_leaf))
        return;
    phase("convert");
    index.frame = choose_frame(index.rows);
    if (forced || halves_resolve_neighbors(index.rows, index.frame))
        add_halves(index.rows, index.frame);
}

void make_graph(Index &index)
{
    if (index.graph.length)
        return;
    Lists graph = compare_leaves(index.graph_search(), index.options.k);
    order_by_basin(index.graph_search(), graph);
    if (index.options.explore)
        index.links = explore_graph(index.graph_search(), graph, index.options.explore);
    index.graph = std::move(graph);
}

void answer_batch(const Index &index, fb_matrix batch, fb_neighbor *found)
{
    Rows queries(batch);
    phase("convert");
    if (index.rows.has_halves())
        add_halves(queries, index.frame);
    const Lineup lineup = send_down(queries, index.rows, index.forest);
    const Search search{queries, index.rows, index.forest, lineup};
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
    fb_trace_path(trace, "cuda %s", index.rows.has_halves() ? "half" : "float");
}

fb_status build(fb_matrix rows, const fb_rsfk_options *options, void **built, fb_trace *trace,
                fb_error *error)
{
    std::unique_ptr<Index> index;
    const fb_status status = guard(trace, error, [&] {
        require_memory(rows.rows * bytes_per_owner(*options, rows.features, 2 * sizeof(uint32_t)));
        index.reset(new Index{*options, Rows(rows)});
        choose_precision(*index, options->kernel);
        index->forest = grow_forest(index->rows, *options);
        /* Queries explore along the graph, which makes it part of the index. */
        if (options->explore)
            make_graph(*index);
        record_path(*index, trace);
    });
    *built = status == FB_OK ? index.release() : nullptr;
    return status;
}

fb_status search(void *built, const fb_matrix *queries, fb_neighbor *found, fb_trace *trace,
                 fb_error *error)
{
    Index &index = *static_cast<Index *>(built);
    return guard(trace, error, [&] {
        record_path(index, trace);
        if (queries) {
            answer(index, *queries, found);
        } else {
            make_graph(index);
            finish_lists(index.graph_search(), index.graph, index.options.k, found);
        }
    });
}

void release_index(void *built)
{
    delete static_cast<Index *>(built);
}

} // namespace
} // namespace fb::rsfk

extern "C" const fb_rsfk_backend fb_rsfk_cuda_backend = {fb::rsfk::build, fb::rsfk::search,
                                                         fb::rsfk::release_index};
