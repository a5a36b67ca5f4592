/* Chooses an index's kernel and first route, and builds what they need. */
#include "cuda/build.cuh"

#include "cuda/filter/filter.cuh"
#include "cuda/search/search.cuh"
#include "cuda/tiles/regions.cuh"
#include "cuda/tree/tree.cuh"

#include <cstring>

namespace fb
{
namespace
{

constexpr size_t MOST_FILTER_FEATURES = 65536; /* the bound needs gamma well under 1/4 */
constexpr size_t MOST_TREE_FEATURES = 6, LEAST_TREE_ROWS = 16384;
constexpr size_t LEAST_PROBED = 8192, LEAST_BOXED = 1000, MOST_BOXED_FEATURES = 256;

/* Lists, tree and sorting scratch for each row. */
constexpr size_t WORKING_BYTES_PER_ROW = 256;

Kernel choose_kernel(const char *wanted, const fb_metric *metric, size_t features)
{
    const bool has_wgmma = wgmma_available(), has_mma = device().compiled_for >= 75;
    const bool filters = features <= MOST_FILTER_FEATURES && metric->traits & FB_BOUND_PRODUCT;
    if (!*wanted)
        return !filters || !has_mma ? Kernel::EXACT : has_wgmma ? Kernel::WGMMA : Kernel::MMA;
    if (strcmp(wanted, "exact") == 0)
        return Kernel::EXACT;
    if (strcmp(wanted, "wgmma") == 0 && has_wgmma && filters)
        return Kernel::WGMMA;
    if (strcmp(wanted, "mma") == 0 && has_mma && filters)
        return Kernel::MMA;
    fail(FB_UNAVAILABLE,
         "the kernel '%s' cannot run on this GPU with %zu features under the %s metric", wanted,
         features, metric->name);
}

void choose_routes(Index &index, const fb_index_options &options)
{
    const auto forced = [&](Route route) { return is_forced(options, route); };
    const bool free = !*options.route, boxes = index.metric->traits & FB_BOUND_BOX;
    const bool suits_tree =
        index.rows.features <= MOST_TREE_FEATURES && index.rows.rows >= LEAST_TREE_ROWS;
    index.staging = forced(Route::AXES)    ? Staging::AXES
                    : forced(Route::BOXES) ? Staging::BOXES
                    : free                 ? Staging::CHOOSE
                                           : Staging::NONE;
    if (boxes && (forced(Route::TREE) || (free && !*options.kernel && suits_tree)))
        index.start = Start::TREE;
    else if (forced(Route::UNFILTERED) || forced(Route::MIRRORED) ||
             (free && index.kernel == Kernel::EXACT))
        index.start = Start::UNFILTERED;
    else if (index.kernel == Kernel::EXACT)
        fail(FB_UNAVAILABLE, "the route '%s' cannot run with this kernel under the %s metric",
             options.route, index.metric->name);
    else
        index.start = forced(Route::SURE)      ? Start::SURE
                      : forced(Route::DIRECT)  ? Start::DIRECT
                      : forced(Route::ISLANDS) ? Start::ISLANDS
                                               : Start::GUESSED;
    if (index.start == Start::TREE || index.start == Start::UNFILTERED)
        index.kernel = Kernel::EXACT;
}

/* Rows that the filter cannot tell apart will need the boxes, and most of all a graph of them. */
void prepare_filter(Index &index)
{
    round_columns(index);
    if (index.count < LEAST_PROBED)
        return;
    const double unresolved = unresolved_share(index);
    if (unresolved > 0.1)
        index.regions = build_regions(index);
    if (unresolved > 0.7 && index.staging == Staging::CHOOSE) {
        index.start = Start::SURE;
        index.staging = Staging::NONE;
    }
}

/* In many features, boxes exclude only what the filter would leave to them. */
bool suits_boxes(const Index &index)
{
    return index.metric->traits & FB_BOUND_BOX && index.count >= LEAST_BOXED &&
           (index.features <= MOST_BOXED_FEATURES || index.metric->traits & FB_BOUND_PRODUCT);
}

} // namespace

bool is_forced(const fb_index_options &options, Route route)
{
    return fb_route_has(options.route, fb_gpu_route_names[int(route)]);
}

std::unique_ptr<Index> make_index(fb_matrix rows, const fb_index_options &options)
{
    auto made = std::make_unique<Index>();
    Index &index = *made;
    index.metric = &fb_metrics[options.metric];
    index.rows = rows;
    index.prepares =
        options.prepare_as != FB_METRIC_euclidean ? &fb_metrics[options.prepare_as] : nullptr;
    index.kernel = choose_kernel(options.kernel, index.metric, rows.features);
    choose_routes(index, options);
    /* To search again is cheap in a tree, and dear by the filter. */
    index.descends = index.start == Start::TREE;
    index.list_length = index.descends ? 8 : 12;
    require_memory(WORKING_BYTES + rows.rows * (WORKING_BYTES_PER_ROW + 4 * rows.features +
                                                2 * round_up(rows.features, STEP)));
    load_rows(index, options.distinct);
    if (index.start == Start::TREE)
        build_tree(index);
    else if (index.start != Start::UNFILTERED)
        prepare_filter(index);
    else if (suits_boxes(index) && !is_forced(options, Route::MIRRORED))
        index.regions = build_regions(index);
    return made;
}

std::unique_ptr<Costs> make_costs(const Index &index, const float *values)
{
    auto costs = std::make_unique<Costs>();
    costs->costs = values;
    rank_costs(*costs, index.rows.rows);
    if (index.start == Start::TREE)
        costs->least_ranks = least_by_node(index, costs->ranks.data());
    return costs;
}

} // namespace fb
