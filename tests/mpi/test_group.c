/* An index over any number of ranks gives the answers of the plain index on one. */
#include "backends/backends.h"
#include "core/memory.h"
#include "core/random.h"
#include "index/plain.h"
#include "support/support.h"
#include "threads_group.h"

#include <math.h>
#include <stdlib.h>

enum { FEATURES = 3, ODD_PIECE = 61, WHOLE_PIECE = 1 << 30 };

static const size_t group_sizes[] = {1, 2, 3, 5};

/* The plain back end, but for what `fault` makes it do on rank 2. */
static fb_backend faulty;
static fb_index_ops faulty_ops;
static const fb_index_ops *plain_ops;
static enum { NO_FAULT, FAIL_TO_OPEN, FAIL_TO_SEARCH, OTHER_KERNEL } fault;

static const fb_backend *const backends[] = {&fb_backend_plain, &faulty, NULL};

/* Points of a small lattice, so that ties and duplicates abound. */
static fb_matrix lattice(size_t rows, uint64_t seed)
{
    fb_random random = {seed};
    float *values = must_alloc(rows * FEATURES, sizeof *values);
    for (size_t i = 0; i < rows * FEATURES; i++)
        values[i] = (float)fb_random_below(&random, 3) / 10;
    return (fb_matrix){values, rows, FEATURES};
}

static fb_index *open_on(fb_mpi_group *group, const fb_backend *backend, fb_matrix rows, bool shard)
{
    test_context.group = group;
    fb_index *index;
    assert_ok(fb_index_build(backend, rows, &(fb_index_options){.shard = shard}, &index,
                             &test_context, &test_error));
    return index;
}

/* With NULL queries, the graph. */
static void expect_neighbors(fb_index *index, const fb_matrix *queries, size_t k)
{
    const fb_matrix asked = queries ? *queries : index->rows;
    fb_neighbor *found = must_alloc(asked.rows * k, sizeof *found);
    fb_neighbor *expected = must_alloc(k, sizeof *expected);
    if (queries)
        assert_ok(index->ops->nearest(index, asked, k, found, &test_context, &test_error));
    else
        assert_ok(index->ops->graph(index, k, (fb_share){0, 1}, found, &test_context, &test_error));
    for (uint32_t q = 0; q < asked.rows; q++) {
        fb_plain_nearest(FB_METRIC_euclidean, index->rows, fb_row(asked, q),
                         queries ? FB_NO_ROW : q, k, expected);
        assert_memory_equal(found + q * k, expected, k * sizeof *found);
    }
    free(found);
    free(expected);
}

static void expect_all_neighbors(fb_mpi_group *group, bool shard)
{
    static const struct {
        size_t rows, queries, k;
    } shapes[] = {{1, 1, 1}, {3, 2, 3}, {4, 7, 2}, {41, 7, 1}, {41, 19, 41}, {130, 3, 9}};
    for (size_t i = 0; i < FB_COUNT(shapes); i++) {
        const fb_matrix rows = lattice(shapes[i].rows, i);
        const fb_matrix queries = lattice(shapes[i].queries, 100 + i);
        fb_index *index = open_on(group, &fb_backend_plain, rows, shard);
        expect_neighbors(index, &queries, shapes[i].k);
        if (rows.rows > 1)
            expect_neighbors(index, NULL, fb_min_size(shapes[i].k, rows.rows - 1));
        fb_index_free(index);
        free((void *)rows.values);
        free((void *)queries.values);
    }
}

static void neighbors_with_uneven_and_empty_shares(void **state)
{
    (void)state;
    expect_all_neighbors(NULL, false);
    for (size_t i = 0; i < FB_COUNT(group_sizes); i++) {
        fb_mpi_group *group = threads_group_start(group_sizes[i], ODD_PIECE, backends);
        expect_all_neighbors(group, false);
        expect_all_neighbors(group, true);
        threads_group_stop();
    }
}

/* 1,500 lists of 1,500 entries pass the batch sizes of both the shards and the merge. */
static void shards_answer_in_batches(void **state)
{
    (void)state;
    const fb_matrix rows = lattice(1500, 1);
    fb_index *index =
        open_on(threads_group_start(2, WHOLE_PIECE, backends), &fb_backend_plain, rows, true);
    expect_neighbors(index, &rows, rows.rows);
    expect_neighbors(index, NULL, rows.rows - 1);
    fb_index_free(index);
    threads_group_stop();
    free((void *)rows.values);
}

enum { OPF_ROWS = 50, OPF_ASKED = 4 };

typedef struct {
    fb_neighbor outside[2][OPF_ASKED], cheapest[2][OPF_ROWS];
} opf_answers;

static opf_answers ask_opf_queries(fb_mpi_group *group, fb_matrix rows)
{
    uint32_t components[OPF_ROWS];
    float bounds[OPF_ROWS], costs[OPF_ROWS];
    for (uint32_t row = 0; row < OPF_ROWS; row++) {
        components[row] = row % 4;
        bounds[row] = INFINITY;
        costs[row] = (float)(row % 7) / 100;
    }
    const uint32_t asked[OPF_ASKED] = {49, 2, 7, 20};
    fb_outside_query query = {
        .components = components, .bounds = bounds, .rows = asked, .count = OPF_ASKED};
    opf_answers answers;
    fb_index *index = open_on(group, &fb_backend_plain, rows, false);
    fb_row_costs *built;
    assert_ok(index->ops->build_costs(index, costs, &built, &test_context, &test_error));
    fb_cheapest_query cheapest = {.queries = rows, .costs = built};
    for (size_t full = 0; full < 2; full++) {
        assert_ok(
            index->ops->outside(index, &query, answers.outside[full], &test_context, &test_error));
        assert_ok(index->ops->cheapest(index, &cheapest, answers.cheapest[full], &test_context,
                                       &test_error));
        query.costs = built;
        cheapest.groups = cheapest.barred = components;
    }
    fb_row_costs_free(index, built);
    fb_index_free(index);
    return answers;
}

static void opf_queries_are_dealt_out(void **state)
{
    (void)state;
    const fb_matrix rows = lattice(OPF_ROWS, 5);
    const opf_answers expected = ask_opf_queries(NULL, rows);
    for (size_t i = 0; i < FB_COUNT(group_sizes); i++) {
        const opf_answers found =
            ask_opf_queries(threads_group_start(group_sizes[i], ODD_PIECE, backends), rows);
        threads_group_stop();
        assert_memory_equal(&found, &expected, sizeof found);
    }
    free((void *)rows.values);
}

static void indexes_are_kept_apart(void **state)
{
    (void)state;
    const fb_matrix small = lattice(9, 1), large = lattice(30, 2);
    fb_mpi_group *group = threads_group_start(3, WHOLE_PIECE, backends);
    fb_index *first = open_on(group, &fb_backend_plain, small, false);
    fb_index *second = open_on(group, &fb_backend_plain, large, true);
    expect_neighbors(first, &large, 4);
    fb_index_free(first);
    assert_ok(fb_mpi_group_start(&test_context, false, &test_error));
    expect_neighbors(second, &small, 4);
    fb_index_free(second);
    threads_group_stop();
    free((void *)small.values);
    free((void *)large.values);
}

static fb_status faulty_open(fb_matrix rows, const fb_index_options *options, fb_index **index,
                             fb_context *context, fb_error *error)
{
    if (fault == FAIL_TO_OPEN && threads_group_rank() == 2)
        return FB_FAIL(error, FB_NO_MEMORY, "no room");
    FB_TRY(fb_backend_plain.build(rows, options, index, context, error));
    (*index)->ops = &faulty_ops;
    if (fault == OTHER_KERNEL && threads_group_rank() == 2)
        fb_trace_path(&context->trace, "other");
    return FB_OK;
}

static fb_status faulty_nearest(const fb_index *index, fb_matrix queries, size_t k,
                                fb_neighbor *lists, fb_context *context, fb_error *error)
{
    if (fault == FAIL_TO_SEARCH && threads_group_rank() == 2)
        return FB_FAIL(error, FB_FAILED, "device lost");
    return plain_ops->nearest(index, queries, k, lists, context, error);
}

#define assert_fails(call, status, text) check_status((call), (status), (text), __FILE__, __LINE__)

static void errors_reach_rank_0_and_the_group_goes_on(void **state)
{
    (void)state;
    faulty = fb_backend_plain;
    faulty.name = "faulty";
    faulty.build = faulty_open;
    fb_backend unknown = fb_backend_plain;
    unknown.name = "unknown";
    const fb_matrix rows = lattice(20, 1);
    fb_index *index = open_on(NULL, &fb_backend_plain, rows, false);
    plain_ops = index->ops;
    faulty_ops = *plain_ops;
    faulty_ops.nearest = faulty_nearest;
    fb_index_free(index);
    const fb_index_options options = {0};
    test_context.group = threads_group_start(5, ODD_PIECE, backends);
    fb_neighbor lists[20];

    assert_fails(fb_index_build(&unknown, rows, &options, &index, &test_context, &test_error),
                 FB_UNAVAILABLE, "rank 1: this build has no unknown back end");
    fault = FAIL_TO_OPEN;
    assert_fails(fb_index_build(&faulty, rows, &options, &index, &test_context, &test_error),
                 FB_NO_MEMORY, "rank 2: no room");
    fault = OTHER_KERNEL;
    index = open_on(test_context.group, &faulty, rows, false);
    assert_refused(index->ops->graph(index, 1, (fb_share){0, 1}, lists, &test_context, &test_error),
                   "rank 2: it runs 'other' but rank 0 runs 'plain'");
    fault = FAIL_TO_SEARCH;
    assert_fails(index->ops->nearest(index, rows, 1, lists, &test_context, &test_error), FB_FAILED,
                 "rank 2: device lost");
    fault = NO_FAULT;
    expect_neighbors(index, &rows, 3);
    fb_index_free(index);
    threads_group_stop();
    free((void *)rows.values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbors_with_uneven_and_empty_shares),
        cmocka_unit_test(shards_answer_in_batches),
        cmocka_unit_test(opf_queries_are_dealt_out),
        cmocka_unit_test(indexes_are_kept_apart),
        cmocka_unit_test(errors_reach_rank_0_and_the_group_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
