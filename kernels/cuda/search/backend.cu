/* The GPU back end of scan.h: moves each question to the card, and its answers back. */
#include "cuda/filter/filter.cuh"
#include "cuda/search/search.cuh"

#include <algorithm>
#include <cstring>
#include <memory>

extern "C" const fb_scan_backend fb_scan_cuda;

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
    const bool has_wgmma = wgmma_available(), has_mma = device().capability >= 75;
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

void record_path(const Index &index, fb_trace *trace)
{
    static const char *const paths[] = {"cuda wgmma fp16", "cuda mma fp16", "cuda exact fp32"};
    fb_trace_path(trace, "%s", paths[int(index.kernel)]);
}

/* Runs `work` on the index behind the C boundary. */
template <typename Work>
fb_status with_index(fb_scan *scan, fb_trace *trace, fb_error *error, Work work)
{
    Index &index = *static_cast<Index *>(scan);
    record_path(index, trace);
    return guard(trace, error, [&] { work(index); });
}

fb_status open(fb_matrix rows, const fb_scan_options *options, fb_scan **scan, fb_trace *trace,
               fb_error *error)
{
    return guard(trace, error, [&] {
        auto index = std::make_unique<Index>();
        index->backend = &fb_scan_cuda;
        index->rows = rows;
        index->list_length = LIST_LENGTH;
        index->kernel = choose_kernel(options->kernel, rows.features);
        require_memory(WORKING_BYTES + rows.rows * (WORKING_BYTES_PER_ROW + 4 * rows.features +
                                                    2 * round_up(rows.features, STEP)));
        record_path(*index, trace);
        build_index(*index, options->distinct);
        *scan = index.release();
    });
}

void close(fb_scan *scan)
{
    delete static_cast<Index *>(scan);
}

void name_ranked_rows(const Index &index, Key *answers, size_t count)
{
    const uint32_t *rows = index.ranked_rows.data();
    for_each(count, [=] __device__(size_t i) {
        answers[i] = make_key(key_distance(answers[i]), rows[key_row(answers[i])]);
    });
}

/* Queries go to the card in pieces, so that any number of them fits. */
void answer(const Index &index, Question question, fb_matrix queries, fb_neighbor *lists)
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
        if (question.kind == Kind::CHEAPEST)
            name_ranked_rows(index, answers.data(), count);
        download(lists + first * question.k, answers.data(), answers.size() * sizeof(Key));
    }
}

fb_status nearest(fb_scan *scan, fb_matrix queries, size_t k, fb_neighbor *lists, fb_trace *trace,
                  fb_error *error)
{
    return with_index(scan, trace, error, [&](const Index &index) {
        answer(index, {Kind::NEAREST, uint32_t(k), false, nullptr, nullptr, nullptr, nullptr},
               queries, lists);
    });
}

fb_status graph(fb_scan *scan, size_t k, fb_share share, fb_neighbor *lists, fb_trace *trace,
                fb_error *error)
{
    return with_index(scan, trace, error, [&](const Index &index) {
        require_memory(index.rows.rows * k * sizeof(Key) + WORKING_BYTES / 2);
        const Buffer<Key> answers(index.rows.rows * k);
        search_graph(index, uint32_t(k), share, answers.data());
        download(lists, answers.data(), answers.size() * sizeof(Key));
    });
}

void answer_outside(const Index &index, const fb_outside_query &query, fb_neighbor *found)
{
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

fb_status outside(fb_scan *scan, const fb_outside_query *query, fb_neighbor *found, fb_trace *trace,
                  fb_error *error)
{
    return with_index(scan, trace, error,
                      [&](const Index &index) { answer_outside(index, *query, found); });
}

fb_status give_costs(fb_scan *scan, const float *costs, fb_trace *trace, fb_error *error)
{
    return with_index(scan, trace, error, [&](Index &index) { set_costs(index, costs); });
}

fb_status cheapest(fb_scan *scan, fb_matrix queries, fb_neighbor *winners, fb_trace *trace,
                   fb_error *error)
{
    return with_index(scan, trace, error, [&](const Index &index) {
        answer(index,
               {Kind::CHEAPEST, 1, false, nullptr, index.costs.data(), index.ranks.data(), nullptr},
               queries, winners);
    });
}

fb_status tree(fb_scan *scan, fb_edge *edges, size_t *count, fb_trace *trace, fb_error *error)
{
    return with_index(scan, trace, error, [&](const Index &index) {
        spanning_tree(index, edges);
        *count = index.count - 1;
    });
}

} // namespace
} // namespace fb

const fb_scan_backend fb_scan_cuda = {"cuda",         fb::open,     fb::close,
                                      fb::nearest,    fb::graph,    fb::outside,
                                      fb::give_costs, fb::cheapest, fb::tree};
