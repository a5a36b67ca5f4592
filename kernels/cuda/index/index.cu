/* Takes rows in: uploads and checks them, prepares them for their metric, leaves out repeats, and
 * shuffles the rest. */
#include "cuda/index/index.cuh"
#include "cuda/runtime/primitives.cuh"

extern "C" {
#include "metric/check.h"
}

namespace fb
{
namespace
{

/* A permutation of the numbers of `bits` bits: each step can be undone. */
__device__ uint32_t scramble(uint32_t value, int bits)
{
    const uint32_t mask = UINT32_MAX >> (32 - bits);
    for (int round = 0; round < 3; round++) {
        value = (value * 0x9e3779b1u + 0x7f4a7c15u) & mask;
        value ^= value >> (bits + 1) / 2;
    }
    return value;
}

/* Scrambles each number until it names a row. A fixed stride would beat against a file whose
 * classes take turns, and give each of the filter's lanes only some of them. */
Buffer<uint32_t> shuffle_rows(size_t rows)
{
    const int bits = bits_for(rows + (rows == 1));
    Buffer<uint32_t> order(rows);
    uint32_t *out = order.data();
    for_each(rows, [=] __device__(size_t i) {
        uint32_t row = scramble(uint32_t(i), bits);
        while (row >= rows)
            row = scramble(row, bits);
        out[i] = row;
    });
    return order;
}

void leave_out_repeats(Index &index)
{
    const size_t rows = index.rows.rows;
    Buffer<uint32_t> counter(1);
    counter.fill_bytes(0);
    Buffer<uint32_t> found = find_originals(index.values, rows, index.features, counter.data());
    const size_t repeats = counter.read();
    if (repeats == 0)
        return;
    const Buffer<uint32_t> flag_buffer(rows);
    uint32_t *is_repeat = flag_buffer.data();
    const uint32_t *order = index.kept.data(), *originals = found.data();
    for_each(rows, [=] __device__(size_t i) { is_repeat[i] = originals[order[i]] != order[i]; });
    index.kept = sort_by_key(is_repeat, order, rows, 1);
    index.count = rows - repeats;
    index.host_originals.resize(rows);
    found.copy_to(index.host_originals.data(), rows);
    index.original = index.host_originals.data();
    index.originals = std::move(found);
}

/* Sets *odd unless every value is ordinary (metric/metric.h). */
Buffer<float> prepare(const fb_metric &metric, const float *given, size_t rows, size_t features,
                      uint32_t *odd)
{
    const fb_form form = metric.form;
    const unsigned traits = metric.traits;
    const size_t width = fb_prepared_width(form, features);
    const Buffer<double> total_buffer(rows);
    Buffer<float> prepared_buffer(rows * width);
    double *totals = total_buffer.data();
    float *prepared = prepared_buffer.data();
    for_each(rows, [=] __device__(size_t row) {
        totals[row] = fb_row_total(form, given + row * features, features);
        if (fb_has_tail(form))
            prepared[row * width + features] = fb_tail_of(form, totals[row]);
    });
    for_each(32 * rows, [=] __device__(size_t thread) {
        const size_t row = thread / 32;
        for (size_t f = thread % 32; f < features; f += 32) {
            const float value = given[row * features + f];
            const float term = value == 0 ? 0 : fb_term_of(form, value, totals[row]).value;
            prepared[row * width + f] = term;
            if (odd && !fb_is_ordinary(traits, value, term))
                *odd = 1;
        }
    });
    return prepared_buffer;
}

void prepare_rows(Index &index)
{
    Buffer<uint32_t> odd(1);
    odd.fill_bytes(0);
    index.matrix = prepare(*index.prepares, index.matrix.data(), index.rows.rows,
                           index.rows.features, odd.data());
    if (odd.read())
        fail(FB_INVALID, "the host must prepare these rows");
}

/* The matrix itself if it is in host memory, and otherwise a copy there. */
fb_matrix on_host(fb_matrix matrix, std::vector<float> &copy)
{
    if (!on_gpu(matrix.values))
        return matrix;
    copy.resize(matrix.rows * matrix.features);
    download(copy.data(), matrix.values, copy.size() * sizeof(float));
    return {copy.data(), matrix.rows, matrix.features};
}

void check_rows(Index &index)
{
    index.magnitude = find_magnitude(index.matrix.data(), index.matrix.size());
    /* Rows in another form were checked by the host, which prepared them. */
    if (index.metric->form == FB_AS_GIVEN)
        check_values(index, nullptr, index.magnitude);
}

} // namespace

Buffer<uint32_t> count_up(size_t count)
{
    Buffer<uint32_t> numbers(count);
    uint32_t *out = numbers.data();
    for_each(count, [=] __device__(size_t i) { out[i] = uint32_t(i); });
    return numbers;
}

void check_values(const Index &index, const fb_matrix *queries, float magnitude)
{
    fb_error refusal;
    if (fb_check_shape(index.rows, queries, &refusal) != FB_OK)
        throw refusal;
    if (fb_magnitude_suffices(index.metric, index.rows.features, magnitude))
        return;
    std::vector<float> row_copy, query_copy;
    const fb_matrix asked = queries ? on_host(*queries, query_copy) : fb_matrix{};
    if (fb_check_magnitude(index.metric, on_host(index.rows, row_copy), queries ? &asked : nullptr,
                           magnitude, &refusal) != FB_OK)
        throw refusal;
}

void load_rows(Index &index, bool distinct)
{
    const size_t rows = index.rows.rows;
    phase("check");
    index.matrix = Buffer<float>::reach(index.rows.values, rows * index.rows.features);
    if (index.prepares)
        prepare_rows(index);
    else
        check_rows(index);
    phase("index");
    index.values = index.matrix.data();
    index.features = index.matrix.size() / rows;
    index.steps = divide_up(index.features, STEP);
    index.count = rows;
    index.kept = shuffle_rows(rows);
    if (distinct)
        leave_out_repeats(index);
}

Buffer<float> load_queries(const Index &index, fb_matrix queries)
{
    Buffer<float> given = Buffer<float>::reach(queries.values, queries.rows * queries.features);
    if (!index.prepares)
        return given;
    return prepare(*index.prepares, given.data(), queries.rows, queries.features, nullptr);
}

void rank_costs(Costs &costs, size_t rows)
{
    phase("index");
    costs.values = Buffer<float>(costs.costs, rows);
    costs.ranked_rows = sort_by_key(reinterpret_cast<const uint32_t *>(costs.values.data()),
                                    count_up(rows).data(), rows, 31);
    costs.ranks = Buffer<uint32_t>(rows);
    const uint32_t *ranked_rows = costs.ranked_rows.data();
    uint32_t *ranks = costs.ranks.data();
    for_each(rows, [=] __device__(size_t rank) { ranks[ranked_rows[rank]] = uint32_t(rank); });
}

float find_magnitude(const float *values, size_t count)
{
    constexpr size_t EACH = 16;
    Buffer<float> largest(1);
    largest.fill_bytes(0);
    unsigned *bits = reinterpret_cast<unsigned *>(largest.data());
    const size_t threads = divide_up(count, EACH);
    for_each(threads, [=] __device__(size_t thread) {
        unsigned own = 0;
#pragma unroll
        for (size_t i = 0; i < EACH; i++)
            own =
                max(own, __float_as_uint(values[min(thread + i * threads, count - 1)]) & INT32_MAX);
        if (own > *static_cast<volatile unsigned *>(bits))
            atomicMax(bits, own);
    });
    return largest.read();
}

} // namespace fb
