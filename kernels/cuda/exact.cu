/* The GPU back end of index/index.h: moves each question to the GPU, and its answers back. */
#include "cuda/build.cuh"
#include "cuda/graph/graph.cuh"

#include <algorithm>
#include <memory>
#include <string>

namespace fb
{
namespace
{

constexpr size_t MOST_PIECE_BYTES = size_t(256) << 20;

void record_path(const Index &index, unsigned routes, fb_trace *trace)
{
    static const char *const kernels[] = {"wgmma fp16", "mma fp16", "exact fp32"};
    std::string path = std::string("cuda ") + kernels[int(index.kernel)];
    for (int route = 0; fb_gpu_route_names[route]; route++) {
        if (routes >> route & 1)
            path.append(" ").append(fb_gpu_route_names[route]);
    }
    fb_trace_path(trace, "%s", path.c_str());
}

/* Runs `work` on the index behind the C boundary, and records the routes that it took. */
template <typename Work>
fb_status with_search(const fb_index *head, fb_context *context, fb_error *error, Work work)
{
    return guard(context, error, [&] {
        Search search = {*static_cast<const Index *>(head)};
        work(search);
        if (search.routes)
            record_path(search.index, search.routes, &context->trace);
    });
}

void name_ranked_rows(const Costs &costs, Key *answers, size_t count)
{
    const uint32_t *rows = costs.ranked_rows.data();
    for_each(count, [=] __device__(size_t i) {
        if (key_row(answers[i]) != FB_NO_ROW)
            answers[i] = make_key(key_distance(answers[i]), rows[key_row(answers[i])]);
    });
}

/* Queries go to the GPU in pieces, so that any number of them fits. */
void answer_in_pieces(Search &search, Question question, const Costs *costs, fb_matrix queries,
                      fb_neighbor *lists)
{
    const size_t row_bytes = queries.features * sizeof(float) + question.k * sizeof(Key);
    const size_t wanted = std::min(queries.rows * row_bytes, MOST_PIECE_BYTES);
    const size_t piece = std::max(available_up_to(3 * wanted) / 3 / row_bytes, size_t(1));
    for (size_t first = 0; first < queries.rows; first += piece) {
        const size_t count = std::min(piece, queries.rows - first);
        phase("search");
        const Buffer<float> values =
            load_queries(search.index, {fb_row(queries, first), count, queries.features});
        const Buffer<uint32_t> rows = count_up(count);
        const Buffer<Key> answers(count * question.k);
        question.answers = answers.data();
        answer(search, question, costs, {values.data(), rows.data(), count});
        if (question.ranks)
            name_ranked_rows(*costs, answers.data(), count);
        deliver(lists + first * question.k, answers.data(), answers.size() * sizeof(Key));
        if (question.barred)
            question.barred += count;
    }
}

fb_status nearest(const fb_index *head, fb_matrix queries, size_t k, fb_neighbor *lists,
                  fb_context *context, fb_error *error)
{
    return with_search(head, context, error, [&](Search &search) {
        answer_in_pieces(search, {uint32_t(k), false, nullptr}, nullptr, queries, lists);
    });
}

Buffer<Key> make_graph(Search &search, size_t k, fb_share share)
{
    require_memory(search.index.rows.rows * k * sizeof(Key) + WORKING_BYTES / 2);
    Buffer<Key> lists(search.index.rows.rows * k);
    find_graph(search, uint32_t(k), share, lists.data());
    return lists;
}

fb_status graph(const fb_index *head, size_t k, fb_share share, fb_neighbor *lists,
                fb_context *context, fb_error *error)
{
    return with_search(head, context, error, [&](Search &search) {
        deliver(lists, make_graph(search, k, share).data(), head->rows.rows * k * sizeof(Key));
    });
}

void answer_outside(Search &search, const fb_outside_query &query, fb_neighbor *found)
{
    const size_t rows = search.index.rows.rows;
    const Costs *costs = static_cast<const Costs *>(query.costs);
    const Buffer<uint32_t> components(query.components, rows), asked(query.rows, query.count);
    const Buffer<float> bounds(query.bounds, rows);
    const Buffer<Key> by_row(rows), in_order(query.count);
    const Question question = {1,
                               true,
                               by_row.data(),
                               components.data(),
                               components.data(),
                               bounds.data(),
                               costs ? costs->values.data() : nullptr};
    answer(search, question, costs, {search.index.values, asked.data(), query.count});
    const uint32_t *row_of = asked.data();
    Key *to = in_order.data();
    for_each(query.count, [=] __device__(size_t i) { to[i] = question.answers[row_of[i]]; });
    download(found, to, query.count * sizeof(Key));
}

fb_status outside(const fb_index *head, const fb_outside_query *query, fb_neighbor *found,
                  fb_context *context, fb_error *error)
{
    return with_search(head, context, error,
                       [&](Search &search) { answer_outside(search, *query, found); });
}

fb_status cheapest(const fb_index *head, const fb_cheapest_query *query, fb_neighbor *winners,
                   fb_context *context, fb_error *error)
{
    const Costs *costs = static_cast<const Costs *>(query->costs);
    return with_search(head, context, error, [&](Search &search) {
        Buffer<uint32_t> groups, barred;
        if (query->groups) {
            groups = Buffer<uint32_t>(query->groups, head->rows.rows);
            barred = Buffer<uint32_t>(query->barred, query->queries.rows);
        }
        const Question question = {1,
                                   false,
                                   nullptr,
                                   groups.data(),
                                   barred.data(),
                                   nullptr,
                                   costs->values.data(),
                                   costs->ranks.data()};
        answer_in_pieces(search, question, costs, query->queries, winners);
    });
}

fb_status build_costs(const fb_index *head, const float *values, fb_row_costs **built,
                      fb_context *context, fb_error *error)
{
    std::unique_ptr<Costs> costs;
    FB_TRY(with_search(head, context, error,
                       [&](Search &search) { costs = make_costs(search.index, values); }));
    *built = costs.release();
    return FB_OK;
}

void free_costs(const fb_index *, fb_row_costs *costs)
{
    delete static_cast<Costs *>(costs);
}

fb_status tree(const fb_index *head, const fb_tree_query *query, fb_edge *edges, size_t *count,
               fb_context *context, fb_error *error)
{
    return with_search(head, context, error, [&](Search &search) {
        *count = search.index.count - 1;
        if (*count == 0)
            return;
        const size_t k = query->graph ? query->k : head->list_length;
        const Buffer<Key> lists =
            query->graph
                ? Buffer<Key>(reinterpret_cast<const Key *>(query->graph), head->rows.rows * k)
                : make_graph(search, k, {0, 1});
        spanning_tree(search, static_cast<const Costs *>(query->costs), lists.data(), uint32_t(k),
                      edges);
    });
}

fb_status check_queries(const fb_index *head, fb_matrix queries, fb_context *context,
                        fb_error *error)
{
    if (queries.rows == 0 || find_holder(queries.values) < 0)
        return fb_index_check_on_host(head, queries, context, error);
    return with_search(head, context, error, [&](Search &search) {
        phase("search");
        const size_t count = queries.rows * queries.features;
        const float own =
            on_gpu(queries.values) && count ? find_magnitude(queries.values, count) : 0;
        check_values(search.index, &queries, own <= head->magnitude ? head->magnitude : own);
    });
}

void free_index(fb_index *index)
{
    delete static_cast<Index *>(index);
}

const fb_index_ops ops = {free_index,  nearest,    graph, outside,        cheapest,
                          build_costs, free_costs, tree,  boundary_paths, check_queries};

} // namespace

fb_status build_exact(fb_matrix rows, const fb_index_options *options, fb_index **built,
                      fb_context *context, fb_error *error)
{
    std::unique_ptr<Index> index;
    FB_TRY(guard(context, error, [&] {
        index = make_index(rows, *options);
        index->ops = &ops;
        unsigned routes = index->start == Start::ISLANDS ? 0 : 1u << int(index->start);
        for (const Route route : {Route::BOXES, Route::AXES, Route::MIRRORED, Route::ISLANDS})
            routes |= unsigned(is_forced(*options, route)) << int(route);
        record_path(*index, routes, &context->trace);
    }));
    *built = index.release();
    return FB_OK;
}

} // namespace fb
