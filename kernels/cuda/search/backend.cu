/* The GPU back end of index/index.h: moves each question to the GPU, and its answers back. */
#include "cuda/filter/filter.cuh"
#include "cuda/search/search.cuh"

#include <algorithm>
#include <cstring>
#include <memory>

namespace fb
{
namespace
{

constexpr size_t LIST_LENGTH = 16;
constexpr size_t MOST_FILTER_FEATURES = 65536; /* the bound needs gamma well under 1/4 */
constexpr size_t MOST_PIECE_BYTES = size_t(1) << 30;

/* Lists, tree and sorting scratch for each row, and the least that a batch can work in. */
constexpr size_t WORKING_BYTES_PER_ROW = 256, WORKING_BYTES = size_t(16) << 20;

Kernel choose_kernel(const char *wanted, size_t features)
{
    const bool has_wgmma = wgmma_available(), has_mma = device().compiled_for >= 75;
    const bool filters = features <= MOST_FILTER_FEATURES;
    if (!wanted || !*wanted)
        return !filters || !has_mma ? Kernel::EXACT : has_wgmma ? Kernel::WGMMA : Kernel::MMA;
    if (strcmp(wanted, "exact") == 0)
        return Kernel::EXACT;
    if (strcmp(wanted, "wgmma") == 0 && has_wgmma && filters)
        return Kernel::WGMMA;
    if (strcmp(wanted, "mma") == 0 && has_mma && filters)
        return Kernel::MMA;
    fail(FB_UNAVAILABLE, "the kernel '%s' cannot run on this GPU with %zu features", wanted,
         features);
}

Start choose_start(const char *route, Kernel kernel)
{
    if (kernel == Kernel::EXACT || fb_route_has(route, "unfiltered"))
        return Start::UNFILTERED;
    return fb_route_has(route, "sure") ? Start::SURE : Start::GUESSED;
}

void record_path(const Index &index, fb_trace *trace)
{
    static const char *const kernels[] = {"wgmma fp16", "mma fp16", "exact fp32"};
    static const char *const starts[] = {"guessed", "sure", "unfiltered"};
    fb_trace_path(trace, "cuda %s %s", kernels[int(index.kernel)], starts[int(index.start)]);
}

/* Runs `work` on the index behind the C boundary. */
template <typename Work>
fb_status with_index(const fb_index *head, fb_context *context, fb_error *error, Work work)
{
    const Index &index = *static_cast<const Index *>(head);
    record_path(index, &context->trace);
    return guard(context, error, [&] { work(index); });
}

void name_ranked_rows(const Costs &costs, Key *answers, size_t count)
{
    const uint32_t *rows = costs.ranked_rows.data();
    for_each(count, [=] __device__(size_t i) {
        answers[i] = make_key(key_distance(answers[i]), rows[key_row(answers[i])]);
    });
}

/* Queries go to the GPU in pieces, so that any number of them fits. */
void answer(const Index &index, Question question, const Costs *costs, fb_matrix queries,
            fb_neighbor *lists)
{
    const size_t row_bytes = queries.features * sizeof(float) + question.k * sizeof(Key);
    const size_t wanted = std::min(queries.rows * row_bytes, MOST_PIECE_BYTES);
    const size_t piece = std::max(available_up_to(3 * wanted) / 3 / row_bytes, size_t(1));
    for (size_t first = 0; first < queries.rows; first += piece) {
        const size_t count = std::min(piece, queries.rows - first);
        const Buffer<float> values(fb_row(queries, first), count * queries.features);
        const Buffer<uint32_t> rows = count_up(count);
        const Buffer<Key> answers(count * question.k);
        question.answers = answers.data();
        search(index, question, {values.data(), rows.data(), count});
        if (costs)
            name_ranked_rows(*costs, answers.data(), count);
        download(lists + first * question.k, answers.data(), answers.size() * sizeof(Key));
    }
}

fb_status nearest(const fb_index *head, fb_matrix queries, size_t k, fb_neighbor *lists,
                  fb_context *context, fb_error *error)
{
    return with_index(head, context, error, [&](const Index &index) {
        answer(index, {Kind::NEAREST, uint32_t(k), false, nullptr, nullptr, nullptr, nullptr},
               nullptr, queries, lists);
    });
}

fb_status graph(const fb_index *head, size_t k, fb_share share, fb_neighbor *lists,
                fb_context *context, fb_error *error)
{
    return with_index(head, context, error, [&](const Index &index) {
        require_memory(index.rows.rows * k * sizeof(Key) + WORKING_BYTES / 2);
        const Buffer<Key> answers(index.rows.rows * k);
        search_graph(index, uint32_t(k), share, answers.data());
        download(lists, answers.data(), answers.size() * sizeof(Key));
    });
}

void answer_outside(const Index &index, const fb_outside_query &query, fb_neighbor *found)
{
    if (query.costs)
        fail(FB_UNAVAILABLE, "the GPU engine takes no costs here");
    const size_t rows = index.rows.rows;
    const Buffer<uint32_t> components(query.components, rows), asked(query.rows, query.count);
    const Buffer<float> bounds(query.bounds, rows);
    const Buffer<Key> by_row(rows), in_order(query.count);
    search_outside(index, components.data(), bounds.data(),
                   {index.values.data(), asked.data(), query.count}, by_row.data());
    const uint32_t *row_of = asked.data();
    const Key *from = by_row.data();
    Key *to = in_order.data();
    for_each(query.count, [=] __device__(size_t i) { to[i] = from[row_of[i]]; });
    download(found, to, query.count * sizeof(Key));
}

fb_status outside(const fb_index *head, const fb_outside_query *query, fb_neighbor *found,
                  fb_context *context, fb_error *error)
{
    return with_index(head, context, error,
                      [&](const Index &index) { answer_outside(index, *query, found); });
}

fb_status build_costs(const fb_index *head, const float *values, fb_row_costs **built,
                      fb_context *context, fb_error *error)
{
    std::unique_ptr<Costs> costs;
    FB_TRY(with_index(head, context, error, [&](const Index &index) {
        costs = std::make_unique<Costs>();
        costs->costs = values;
        rank_costs(*costs, index.rows.rows);
    }));
    *built = costs.release();
    return FB_OK;
}

void free_costs(const fb_index *, fb_row_costs *costs)
{
    delete static_cast<Costs *>(costs);
}

fb_status cheapest(const fb_index *head, const fb_cheapest_query *query, fb_neighbor *winners,
                   fb_context *context, fb_error *error)
{
    const Costs *costs = static_cast<const Costs *>(query->costs);
    return with_index(head, context, error, [&](const Index &index) {
        if (query->groups)
            fail(FB_UNAVAILABLE, "the GPU engine cannot bar groups");
        answer(
            index,
            {Kind::CHEAPEST, 1, false, nullptr, costs->values.data(), costs->ranks.data(), nullptr},
            costs, query->queries, winners);
    });
}

fb_status tree(const fb_index *head, const fb_row_costs *costs, fb_edge *edges, size_t *count,
               fb_context *context, fb_error *error)
{
    return with_index(head, context, error, [&](const Index &index) {
        if (costs)
            fail(FB_UNAVAILABLE, "the GPU engine takes no costs here");
        spanning_tree(index, edges);
        *count = index.count - 1;
    });
}

void free_index(fb_index *index)
{
    delete static_cast<Index *>(index);
}

const fb_index_ops ops = {free_index, nearest,     graph,      outside,
                          cheapest,   build_costs, free_costs, tree};

} // namespace

fb_status build_exact(fb_matrix rows, const fb_index_options *options, fb_index **built,
                      fb_context *context, fb_error *error)
{
    std::unique_ptr<Index> index;
    FB_TRY(guard(context, error, [&] {
        index = std::make_unique<Index>();
        index->ops = &ops;
        index->metric = &fb_metrics[options->metric];
        index->rows = rows;
        index->list_length = LIST_LENGTH;
        index->kernel = choose_kernel(options->kernel, rows.features);
        index->start = choose_start(options->route, index->kernel);
        require_memory(WORKING_BYTES + rows.rows * (WORKING_BYTES_PER_ROW + 4 * rows.features +
                                                    2 * round_up(rows.features, STEP)));
        build_index(*index, options->distinct);
    }));
    record_path(*index, &context->trace);
    *built = index.release();
    return FB_OK;
}

} // namespace fb
